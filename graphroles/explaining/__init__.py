"""What can be said of one node. `explain` and the report both take their facts from here."""
