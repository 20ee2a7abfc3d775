"""`motion-adapter serve`."""

import logging
import signal
from argparse import Namespace

from ..core.errors import RequestError
from ..server.service import serve


def run(options: Namespace) -> None:
    if not options.idle > 0:
        raise RequestError(f"--idle must be a positive number of seconds, not {options.idle:g}.")
    logging.basicConfig(format="%(message)s")
    logging.getLogger(serve.__module__).setLevel(logging.INFO)
    # Told to end, it withdraws its address as it does on Ctrl-C.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    serve(options.idle)
