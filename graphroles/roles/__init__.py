"""From vectors to roles: clustering, numbering, rules and names."""
