"""The `graphroles` command: argument parsing and printing over the Python API."""
