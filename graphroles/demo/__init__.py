"""A generated bank in which every account's part is known, and a way to load it."""
