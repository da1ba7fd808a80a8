"""The command as a process of its own, which a short job spends mostly on starting and ending."""

import atexit
import gc
import os
import sys


def run() -> None:
    # Imports make a million objects that stay. Our garbage, such as batches, is young.
    gc.set_threshold(700, 10, 1000)
    code = 1

    @atexit.register  # before any library's, so that it runs last
    def leave() -> None:
        """Taking the libraries apart, object by object, would take up to a second more."""
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(code)

    from .main import main

    try:
        main(prog_name="graphroles")
    except SystemExit as stop:
        code = stop.code if isinstance(stop.code, int) else int(stop.code is not None)
        raise


if __name__ == "__main__":
    run()
