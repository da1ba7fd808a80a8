"""Whole jobs, from a database or files to a database or files. Each command is one of these."""
