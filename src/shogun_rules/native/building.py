"""Compiles rules into a shared library, keeps it in the cache, and loads it."""

from __future__ import annotations

import ctypes
import logging
import os
import platform
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from tempfile import mkdtemp
from typing import TYPE_CHECKING, NamedTuple

from shogun_rules.cache import cached, code_version, collector_paused, is_cached
from shogun_rules.checker import types
from shogun_rules.compiler import limits, program
from shogun_rules.compiler.program import Program
from shogun_rules.engine import chance
from shogun_rules.engine.secrecy import resampling
from shogun_rules.native.toolchain import HOW_TO_GET_SPEED, Compiler, NativeUnavailable, compilers
from shogun_rules.sources.bundle import Bundle

if TYPE_CHECKING:
    from shogun_rules.compiler.c.expressions import Literal
    from shogun_rules.compiler.c.module import Source

MAX_SOURCE = 8_000_000
"""In characters of C."""
_LIBRARY = Path(__file__).parent / "library"
_LEAST_PART = 30_000
"""Less code than this is not worth another process."""
_MOST_PARTS = 8
_SHARED_NUMBERS = (
    *("ROUND", "DRAWS", "TICKET", "TOLD", "GROWTH", "ANSWER", "CHOOSER", "RESULT", "WITNESSES"),
    "MAX_SIGHTINGS",
    *(
        "MAX_NUMBER",
        "MAX_ITEMS",
        "MAX_TEXT",
        "SHORT_TEXT",
        "MAX_STATE_ITEMS",
        "MAX_TOLD",
        "STEP_LIMIT",
        "SMALL",
    ),
    *("ITEMS_SCANNED_PER_STEP", "ITEMS_BUILT_PER_STEP", "GROWTH_BETWEEN_COUNTS", "STEPS_PER_NUMBER"),
    *("MAX_TRIES", "STRICT_TRIES", "TRIES_FROM_BLOCK_START", "LONGEST_PART"),
)
"""The C code gets these from the Python that states them."""

_log = logging.getLogger(__name__)


class Build(NamedTuple):
    program: Program
    """Without its Python code."""
    literals: list[Literal]
    binary: bytes


def is_built(bundle: Bundle, coverage: bool) -> bool:
    return any(is_cached("native", _key(compiler, bundle, coverage)) for compiler in compilers())


def build(bundle: Bundle, coverage: bool) -> tuple[Build, ctypes.CDLL]:
    """The cache checks each entry's hash, so a file that was cut short is never loaded."""
    reason = f"There is no C compiler for the native engine: {HOW_TO_GET_SPEED}"
    for compiler in compilers():
        try:
            make = partial(_compiled, compiler, bundle, coverage)
            built = cached("native", _key(compiler, bundle, coverage), make)
            return built, _loaded(built.binary)
        except (NativeUnavailable, OSError) as error:
            reason = f"The rules could not be compiled for the native engine: {error}"
    raise NativeUnavailable(reason)


def _key(compiler: Compiler, bundle: Bundle | None = None, coverage: bool = False) -> str:
    code = code_version("native/*.py", "native/library/*")
    return (
        f"{code} {_flags()} {platform.machine()} {compiler.identity} {bundle and bundle.digest()} {coverage}"
    )


@cache
def _flags() -> tuple[str, ...]:
    numbers = vars(types) | vars(program) | vars(limits) | vars(chance) | vars(resampling)
    return (
        *("-std=gnu11", "-w", "-fvisibility=hidden", "-fno-strict-aliasing", "-ffp-contract=off"),
        *(() if sys.platform == "win32" else ("-fPIC",)),
        f"-I{_LIBRARY}",
        *(f"-D{name}={numbers[name]}" for name in _SHARED_NUMBERS),
    )


@contextmanager
def _scratch_folder() -> Iterator[Path]:
    folder = mkdtemp(prefix="shogun-rules-")
    try:
        yield Path(folder)
    finally:
        shutil.rmtree(folder, ignore_errors=True)  # Windows keeps a library that is loaded.


def _loaded(binary: bytes) -> ctypes.CDLL:
    with _scratch_folder() as folder:
        path = folder / ("rules.dll" if sys.platform == "win32" else "rules.so")
        path.write_bytes(binary)
        return ctypes.CDLL(str(path))


@collector_paused()
def _lowered(bundle: Bundle, coverage: bool) -> tuple[Program, Source]:
    # With a warm cache, none of these is ever imported.
    from shogun_rules.checker.check import check
    from shogun_rules.compiler.c.module import c_source
    from shogun_rules.compiler.lowering.declarations import lower
    from shogun_rules.compiler.lowering.unit import Probing
    from shogun_rules.overlay.layering import overlay

    module = lower(check(overlay(bundle)), Probing.COVERAGE if coverage else Probing.NONE)
    return module.program, c_source(module)


def _compiled(compiler: Compiler, bundle: Bundle, coverage: bool) -> Build:
    _log.info("Compiling %s to native code...", " + ".join(layer.name for layer in bundle.layers))
    with _scratch_folder() as folder:
        facts, source = _lowered(bundle, coverage)
        size = sum(map(len, source.definitions))
        if size > MAX_SOURCE:
            raise NativeUnavailable(f"they make over {MAX_SOURCE:,} characters of C")
        count = max(1, min(os.cpu_count() or 1, _MOST_PARTS, size // _LEAST_PART))
        in_order = sorted(source.definitions, key=len)
        for part in range(count):
            (folder / f"{part}.c").write_text(source.declarations + "".join(in_order[part::count]))
        (folder / "library.o").write_bytes(_library(compiler))
        compiler.run(
            [[*_flags(), *_OPTIMISING, "-c", f"{n}.c", "-o", f"{n}.o"] for n in range(count)], folder
        )
        objects = [f"{part}.o" for part in range(count)]
        compiler.run([["-shared", *objects, "library.o", "-lm", "-o", "rules.out"]], folder)
        return Build(facts, source.literals, (folder / "rules.out").read_bytes())


_OPTIMISING = ("-O1",)


@cache
def _library(compiler: Compiler) -> bytes:
    """The run-time library is the same for all rules, so it is compiled once, and with more care."""

    def make() -> bytes:
        with _scratch_folder() as folder:
            compiler.run([[*_flags(), "-O2", "-c", str(_LIBRARY / "library.c"), "-o", "library.o"]], folder)
            return (folder / "library.o").read_bytes()

    return cached("native-library", _key(compiler), make)
