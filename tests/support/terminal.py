"""Runs `shogun-rules play` on a pseudo-terminal, as a person would meet it."""

import os
import select
import subprocess
import sys
import time

import pytest

pty = pytest.importorskip("pty")

_PATIENCE = 60
# A process that was started in the background inherits a SIGINT that is ignored.
_PLAY = """\
import signal
from shogun_rules.cli import main
signal.signal(signal.SIGINT, signal.default_int_handler)
main()
"""


class Terminal:
    def __init__(self, folder, *arguments, prelude=""):
        """`prelude` is Python that runs before the command."""
        self._ours, theirs = pty.openpty()
        self.process = subprocess.Popen(
            [sys.executable, "-c", prelude + _PLAY, "play", *map(str, arguments)],
            stdin=theirs,
            stdout=theirs,
            stderr=theirs,
            cwd=folder,
            env=os.environ | {"TERM": "xterm", "NO_COLOR": "1", "COLUMNS": "100"},
            start_new_session=True,
        )
        os.close(theirs)
        self._unread = b""

    def until(self, text):
        """All that is shown up to the end of that text."""
        deadline = time.monotonic() + _PATIENCE
        while text.encode() not in self._unread:
            ready, _, _ = select.select([self._ours], [], [], max(0, deadline - time.monotonic()))
            assert ready, f"no {text!r} in {self._unread.decode()}"
            self._unread += os.read(self._ours, 65536)
        before, found, self._unread = self._unread.partition(text.encode())
        return (before + found).decode()

    def type(self, text):
        os.write(self._ours, text.encode())

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self._ours)
