"""How the server's processes are set up."""

from __future__ import annotations

import gc
import multiprocessing
import os
import signal
import sys
from threading import Thread


def keep_pauses_short() -> None:
    # A thread that runs slow rules gives way sooner to the others.
    sys.setswitchinterval(0.001)
    # Collecting any but the newest objects stops all the tables, for up to half a second. So it is made rare.
    gc.set_threshold(1_000, 2_500, 1)


def follow_server() -> None:
    """Makes this process leave Ctrl+C to the server, and end when that does."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=_end_with_server, daemon=True).start()


def _end_with_server() -> None:
    server = multiprocessing.parent_process()
    assert server
    server.join()
    os._exit(0)
