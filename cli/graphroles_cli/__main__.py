"""The command as a process of its own."""

import gc
import signal

from .failure import terminate
from .main import main


def run() -> None:
    # Imports make a million objects that stay. Our garbage, such as batches, is young.
    gc.set_threshold(700, 10, 1000)
    # Unwinding removes temporary files and ends transactions, as on Ctrl-C.
    signal.signal(signal.SIGTERM, terminate)
    try:
        main(prog_name="graphroles")
    finally:
        gc.freeze()  # spares the interpreter a last search for garbage among those objects


if __name__ == "__main__":
    run()
