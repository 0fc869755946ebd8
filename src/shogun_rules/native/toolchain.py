"""Finds a C compiler, and runs it."""

from __future__ import annotations

import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from shogun_rules.errors import UsageError, printable

MAX_BUILD_SECONDS = 300
HOW_TO_GET_SPEED = 'install a C compiler such as gcc or clang, or run: pip install ".[native]"'


class NativeUnavailable(UsageError):
    """The native engine cannot play these rules, or cannot run here."""


class Compiler(NamedTuple):
    command: tuple[str, ...]
    identity: str
    """Changes when the compiler does."""

    def run(self, jobs: Sequence[Sequence[str]], folder: Path) -> None:
        """Run these command lines side by side. None outlives this call, even after Ctrl-C."""
        started: list[subprocess.Popen[bytes]] = []
        try:
            for arguments in jobs:
                started.append(
                    subprocess.Popen(
                        [*self.command, *arguments],
                        cwd=folder,
                        stdin=subprocess.DEVNULL,
                        stdout=subprocess.PIPE,
                        stderr=subprocess.STDOUT,
                    )
                )
            for process in started:
                said = process.communicate(timeout=MAX_BUILD_SECONDS)[0].decode(errors="replace")
                if process.returncode:
                    lines = (
                        [line for line in said.splitlines() if "error" in line] or said.splitlines() or [""]
                    )
                    raise NativeUnavailable(printable(f"{self.command[-1]} failed: {lines[0]:.300}"))
        except subprocess.TimeoutExpired:
            raise NativeUnavailable(f"compiling took over {MAX_BUILD_SECONDS} seconds") from None
        finally:
            for process in started:
                process.kill()
                process.wait()


def compilers() -> list[Compiler]:
    """Those to try, in order. `SHOGUN_RULES_CC` names the only one; if it is empty, there is none."""
    chosen = os.environ.get("SHOGUN_RULES_CC")
    if chosen is not None:
        return _on_path(shlex.split(chosen, posix=sys.platform != "win32"))
    found = [each for name in ("cc", "gcc", "clang") for each in _on_path([name])][:1]
    if (zig := find_spec("ziglang")) and zig.origin:
        found.append(Compiler((sys.executable, "-m", "ziglang", "cc"), _identity(zig.origin)))
    return found


def _on_path(words: list[str]) -> list[Compiler]:
    path = shutil.which(words[0]) if words else None
    return [Compiler((os.path.abspath(path), *words[1:]), f"{_identity(path)} {words[1:]}")] if path else []


def _identity(path: str) -> str:
    status = os.stat(path)
    return f"{os.path.realpath(path)} {status.st_size} {status.st_mtime_ns}"
