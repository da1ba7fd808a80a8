"""Graphs read from files, and results written to them."""
