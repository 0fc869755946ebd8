"""What the rules' hints make of a position."""

from __future__ import annotations

from shogun_rules.engine.game import Game
from shogun_rules.engine.secrecy import views


def ratings(game: Game, player: str, *, peek: bool = False) -> list[int] | None:
    """The hints' rating of each legal action, or `None` if this decision has no hint.

    Hints read only what the player sees. `peek` skips the hiding, for playouts of a game already resampled.
    """
    machine, s = game._machine, game._state
    asked = machine.asked(s, machine.seat(player))
    decision = asked and machine.program.points[asked[1][0]].decision
    if not (asked and decision) or decision.hint_reads is None:
        return None
    seat, frame, ids = asked
    with machine.running(s):
        if decision.hint_reads and not peek:
            s = views.masked(
                machine, s, seat, [cell for name in decision.hint_reads for cell in machine.cells.of[name]]
            )
        hint = machine.code[f"hint{frame[0]}"]
        return [(hint(s, frame, action) or (0,))[0] for action in ids]


def standings(game: Game) -> dict[str, int] | None:
    """`hint standing` for each player. It reads every secret, so use it on a resample."""
    machine, s = game._machine, game._state
    if machine.program.standing is None:
        return None
    with machine.running(s):
        return {
            machine.names[seat]: machine.code[machine.program.standing](s, seat) for seat in machine.seats
        }
