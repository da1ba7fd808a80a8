"""Every statement that we send. Batch sizes are in `tuning`.

Bulk data moves as lists, since the driver's cost is per record. Nodes are found by `id()`, which
is a seek and needs no index; `Origin` makes sure that an id still means the same node.
"""
