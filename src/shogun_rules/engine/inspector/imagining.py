"""Games that are only imagined: they take their luck from the quick generator, and have no past."""

from __future__ import annotations

from shogun_rules.compiler.program import ASKED, DRAWS, GROWTH, LOG, SEED, TOLD
from shogun_rules.engine.chance import Pending
from shogun_rules.engine.game import Game
from shogun_rules.engine.history import History, Origin
from shogun_rules.engine.luck import Luck, QuickSeed
from shogun_rules.engine.machine import copied
from shogun_rules.engine.secrecy.memory import Recollection
from shogun_rules.engine.secrecy.resampling import Resampler


class Imagination:
    """As `Game.resample` for the built-in bots, whose deals must be the same on both engines."""

    def __init__(self, game: Game, player: str, *, remembers: bool = True) -> None:
        """A deal that `remembers` keeps what the player saw move, at the cost of playing the game again."""
        self._game, seat = game, game._machine.seat(player)
        recollection = game._recollect(seat) if remembers else Recollection()
        self._resampler = Resampler(game._machine, game._history, game._state, seat, None, recollection)

    def deal(self, seed: int) -> Game:
        """Raises `ResampleError` if no deal is found."""
        return Game(self._game.rules, self._game._machine, *self._resampler.resample(Luck(seed)))


def with_fresh_luck(game: Game, seed: int) -> Game:
    """The same position, secrets and all. A manual roll or draw that is due is made at once."""
    machine, s = game._machine, copied(game._state)
    s[SEED], s[LOG] = QuickSeed(seed), []
    s[DRAWS] = s[TOLD] = s[GROWTH] = 0
    if s[ASKED] and isinstance(due := s[ASKED][1], Pending):
        with machine.running(s):
            machine.run(s, machine.chance.go_on(s, due))
    return Game(game.rules, machine, History(Origin(None, copied(s))), s)
