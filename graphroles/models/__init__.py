"""Fitted methods that are saved, and applied to other graphs."""
