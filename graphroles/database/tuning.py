"""How much goes into one transaction, how many run at once, and how long we keep trying."""

READERS = 3
WRITERS = 4

IDS_PER_SCAN = 500_000
NODES_PER_READ = 25_000
NODES_PER_ATTRIBUTE_READ = 2_000
"""An attribute may be a long text, or a list of a thousand numbers."""
EDGES_PER_READ = 250_000
SPARSEST_ID_RANGE = 4
"""Up to this many ids for each selected node, trying every id beats scanning for them."""
MOST_PARTS = 500
MOST_QUERY_PASSES = 20
"""A user's query runs once for each chunk. Past this many, one pass row by row is quicker."""

NODES_PER_WRITE = 5_000
FLOATS_PER_WRITE = 400_000
PAGE_CHARACTERS = 250_000
BATCH_SECONDS = 3.0
"""How long a batch may hold its locks, less the two seconds that a server may take to notice."""
PIECES = 16
"""Into how many a batch is cut that has met a lock."""
LOCK_SECONDS = 600.0
"""How long a write waits for locks while it gets nothing else done."""

RETRY_SECONDS = 90.0
"""Long enough for a server to restart."""
FULL_POOL_SECONDS = 30.0
"""How long to wait for memory that others use. The cause may also be our own statement."""
SLOW_START_SECONDS = 20.0
"""For how long a statement that timed out is tried again. A cold server plans slowly."""
HEARTBEAT_SECONDS = 5.0
"""A server that is shutting down waits for the guard, which learns of it at its next beat."""
GUARD_SHARED_SECONDS = 60.0
GUARD_IDLE_SECONDS = 120.0
"""While a guard is open, the whole database reuses no space."""
