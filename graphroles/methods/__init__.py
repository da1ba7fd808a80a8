"""What a method is made of, and how plugins provide it."""
