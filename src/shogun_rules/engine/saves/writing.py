"""Writes a game as a save."""

from __future__ import annotations

from shogun_rules.compiler.program import WORK, State
from shogun_rules.engine.history import History
from shogun_rules.engine.machine import Machine
from shogun_rules.engine.questions import written_input
from shogun_rules.engine.saves import snapshots
from shogun_rules.engine.saves.format import (
    MAX_WORK,
    File,
    Finding,
    Layer,
    Save,
    as_text,
    check_size,
    over_limit,
    state_digest,
)


def written(
    machine: Machine, history: History, s: State, finding: Finding | None = None, *, trusted: bool = False
) -> str:
    """A game that came from an older save stays in that format, since it goes on playing that way."""
    if s[WORK] > MAX_WORK and not trusted:
        raise over_limit(f"playing this game again would take over {MAX_WORK:,} steps")
    origin, program = history.origin, machine.program
    with machine.running(s):
        save = Save(
            format=machine.bundle.save_format,
            game=program.name,
            variants=list(program.variants),
            players=len(machine.players),
            seed=None if origin.seed is None else str(origin.seed),
            snapshot=snapshots.written(machine, origin) if origin.snapshot else None,
            inputs=[written_input(machine, entry) for entry in history.inputs(s)],
            finding=finding,
            digest=state_digest(machine, s),
            sources=[
                Layer(name, [File(file.name, file.text) for file in files])
                for name, files in machine.bundle.layers
            ],
        )
    text = as_text(save)
    if not trusted:
        check_size(text)
    return text
