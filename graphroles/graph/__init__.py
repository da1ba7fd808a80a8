"""The graph's arrays: building them, attributes and topology."""
