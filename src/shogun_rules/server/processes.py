"""How the server's processes are set up."""

from __future__ import annotations

import gc
import sys


def keep_pauses_short() -> None:
    # A thread that runs slow rules gives way sooner to the others.
    sys.setswitchinterval(0.001)
    # Collecting any but the newest objects stops all the tables, for up to half a second. So it is made rare.
    gc.set_threshold(1_000, 2_500, 1)
