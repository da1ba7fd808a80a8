"""One HTML file that explains the roles, and works offline."""
