"""What the environment asks of the tests."""

import os
import shutil
import signal

import pytest

FULL = os.environ.get("FULL_TESTS") == "1"


def budget(quick, full):
    """The first for `make test`, and the second for `make test-full`."""
    return full if FULL else quick


def program(*names):
    """The path of a program. Without it the test is skipped, or fails where REQUIRE_TOOLS=1."""
    for name in names:
        if path := shutil.which(name):
            return path
    if os.environ.get("REQUIRE_TOOLS") == "1":
        pytest.fail(f"REQUIRE_TOOLS=1, but there is no {names[0]} on PATH")
    pytest.skip(f"needs {names[0]}, which is not on PATH")


def hear_ctrl_c():
    """Returns the handler that was there. A process that a shell starts in the background ignores Ctrl-C."""
    return signal.signal(signal.SIGINT, signal.default_int_handler)
