"""Generated graphs in which every node's part is known."""
