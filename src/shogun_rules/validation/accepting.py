"""The lines by which a variant accepts that it changes its base's scenarios."""

from __future__ import annotations

from collections.abc import Sequence

from shogun_rules.overlay.layering import overlay
from shogun_rules.sources.bundle import Bundle
from shogun_rules.syntax.reading import encoding_of
from shogun_rules.validation.breakage import Broken, by_cause


def acceptable(bundle: Bundle, changed: Sequence[Broken]) -> list[Broken]:
    """Those that the last variant may remove: its game's, and those of the variants that it builds on."""
    layers, last = overlay(bundle).layers, len(bundle.layers) - 1
    return [entry for entry in changed if layers.sees(last, layers.of(entry.result.at))]


def with_acceptance(file: bytes, changed: Sequence[Broken]) -> bytes:
    """A variant's file with a `remove scenario` line for each, in the file's own encoding and line ends."""
    mark, encoding = encoding_of(file)
    text = file[len(mark) :].decode(encoding)
    lines = [] if text.endswith(("\n", "\r")) else [""]
    for cause, entries in by_cause(changed).items():
        lines += ["", f"# Changed on purpose ({cause.headline})." if cause else "# Changed on purpose."]
        lines += [f"remove scenario {entry.result.name}" for entry in entries]
    line_end = "\r\n" if "\r\n" in text else "\n"
    return file + line_end.join([*lines, ""]).encode(encoding)
