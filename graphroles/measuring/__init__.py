"""Measures: named numbers about each node that a person can read."""
