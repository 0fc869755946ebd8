"""The phases of the set-up and the round, once some have placed themselves and others are gone."""

from __future__ import annotations

from collections import defaultdict

from attrs import evolve

from shogun_rules.overlay.builder import OverlayBuilder
from shogun_rules.syntax import tree

_Phase = tuple[str, int | None]
"""A name, and the layer that declares it."""


def built_schedules(builder: OverlayBuilder) -> dict[str, tree.Schedule]:
    schedules = [item.node for item in builder.items if item.alive and isinstance(item.node, tree.Schedule)]
    listed_by = {
        _phase(builder, name): builder.layers.of(name.at) for part in schedules for name in part.phases
    }
    # A schedule and a phase's own 'before' or 'after' can both place it. The later layer wins.
    placed = {
        phase: routine
        for routine in builder.placed
        if listed_by.get(phase := _phase(builder, routine.name), 0) <= builder.layers.of(routine.at)
    }
    beside: dict[tuple[str, _Phase], list[tree.Name]] = defaultdict(list)
    for routine in placed.values():
        assert routine.placed
        side, anchor = routine.placed
        beside[side, _phase(builder, anchor)].append(routine.name)

    built: dict[str, tree.Schedule] = {}
    for schedule in schedules:
        phases = []
        pending = [(name, False) for name in reversed(schedule.phases) if _phase(builder, name) not in placed]
        while pending:
            name, surrounded = pending.pop()
            if not surrounded:
                before, after = (
                    beside.pop((side, _phase(builder, name)), []) for side in ("before", "after")
                )
                pending += [(other, False) for other in reversed(after)]
                pending.append((name, True))
                pending += [(other, False) for other in reversed(before)]
            # A removed phase still marks the place of those beside it.
            elif not builder.removal_unknown_to(("name", name.text), builder.layers.of(name.at)):
                phases.append(name)
        built[schedule.part] = evolve(schedule, phases=tuple(phases))

    known = [name.text for schedule in built.values() for name in schedule.phases]
    for names in beside.values():
        for name in names:
            _report_unplaced(builder, placed[_phase(builder, name)], schedules, known)
    return built


def _phase(builder: OverlayBuilder, name: tree.Name) -> _Phase:
    item = builder.find(("name", name.text), builder.layers.of(name.at))
    return name.text, item.layer if item else None


def _report_unplaced(
    builder: OverlayBuilder, routine: tree.Routine, schedules: list[tree.Schedule], known: list[str]
) -> None:
    assert routine.placed
    side, anchor = routine.placed
    layer = builder.layers.of(routine.at)
    if builder.removal_unknown_to(("name", routine.name.text), layer):
        return
    # A variant that lists the phases afresh may leave out the anchor, and so what stood beside it.
    if any(
        layer in builder.layers.lineages[builder.layers.of(part.at)] - {builder.layers.of(part.at)}
        for part in schedules
    ):
        return
    if anchor.text in known:
        reason = "which is private"
    else:
        reason = f"which is not in the set-up or the round{builder.suggest(anchor.text, known)}"
    builder.fault(anchor.at, f"phase '{routine.name.text}' cannot go {side} '{anchor.text}', {reason}")
