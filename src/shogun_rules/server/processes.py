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
    # A full collection stops every table, for most of a second if there are 200. So it is made rare.
    gc.set_threshold(400, 3, 1500)


def follow_server() -> None:
    """Makes this process leave Ctrl+C to the server, and end when that does."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=_end_with_server, daemon=True).start()


def _end_with_server() -> None:
    server = multiprocessing.parent_process()
    assert server
    server.join()
    os._exit(0)
