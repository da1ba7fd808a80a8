"""From vectors to roles: clustering, keeping numbers stable, measuring and naming."""
