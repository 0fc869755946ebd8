"""Any ruleset as an OpenSpiel game. Importing this registers the game `shogun_rules`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

from attrs import asdict, define

try:
    import numpy as np
    import pyspiel  # type: ignore[import-not-found]
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        f'This adapter needs {error.name}. Install it with: pip install ".[openspiel]"',
        name=error.name,
    ) from None

from shogun_rules.adapters import game_type
from shogun_rules.adapters.encoding import encoding_of
from shogun_rules.adapters.information_state import InformationState, changes, compact
from shogun_rules.adapters.sequential import (
    MAX_CHANCE_EVENTS,
    MAX_DECISIONS,
    SequentialGame,
    as_rules,
    checked_max_decisions,
)
from shogun_rules.engine.api import CHANCE, Game, Rules, inspect
from shogun_rules.engine.api import load as load_rules
from shogun_rules.errors import UsageError

__all__ = ["load"]

_Type = pyspiel.GameType
_PARAMETERS = {"rules": "", "variants": "", "players": 0, "max_decisions": MAX_DECISIONS, "digest": ""}
_loaded: dict[str, Rules] = {}
"""OpenSpiel rebuilds a game from a short string, which cannot hold the text of someone's own rule files."""


def load(rules: Rules | str | Path, players: int, max_decisions: int = MAX_DECISIONS) -> pyspiel.Game:
    """A sequential game with explicit chance. It ends after `max_decisions` at the latest."""
    rules = as_rules(rules)
    count = len(inspect(rules).players(players))
    return _game(rules, count, checked_max_decisions(max_decisions))


def _from_parameters(given: dict[str, Any]) -> pyspiel.Game:
    if not given["rules"]:
        raise UsageError("name the rules, as in shogun_rules(rules=NAME,players=2)")
    digest = given["digest"]
    rules = _loaded.get(digest) or load_rules(given["rules"], filter(None, given["variants"].split("+")))
    if digest not in ("", _digest(rules)):
        raise UsageError(
            f"this game's rules differ from the {rules.name} found here; give them to load() first"
        )
    return load(rules, given["players"] or rules.players[0], given["max_decisions"])


def _digest(rules: Rules) -> str:
    return f"x{inspect(rules).bundle.digest()[:24]}"  # The letter keeps it from being read as a number.


def _game_type(
    players: Sequence[int], *, chance: bool, secrets: bool, total: float | None, together: bool = False
) -> pyspiel.GameType:
    sums = {None: _Type.Utility.GENERAL_SUM, 0.0: _Type.Utility.ZERO_SUM}
    return _Type(
        short_name="shogun_rules",
        long_name="A game in the shogun-rules language",
        dynamics=_Type.Dynamics.SEQUENTIAL,
        chance_mode=_Type.ChanceMode.EXPLICIT_STOCHASTIC if chance else _Type.ChanceMode.DETERMINISTIC,
        information=_Type.Information.IMPERFECT_INFORMATION
        if secrets
        else _Type.Information.PERFECT_INFORMATION,
        utility=_Type.Utility.IDENTICAL if together else sums.get(total, _Type.Utility.CONSTANT_SUM),
        reward_model=_Type.RewardModel.TERMINAL,
        max_num_players=players[-1],
        min_num_players=players[0],
        provides_information_state_string=True,
        provides_information_state_tensor=False,
        provides_observation_string=True,
        provides_observation_tensor=True,
        parameter_specification=_PARAMETERS,
        default_loadable=False,
    )


class _Game(pyspiel.Game):  # type: ignore[misc]
    def __init__(self, rules: Rules, players: int, max_decisions: int) -> None:
        start = SequentialGame(rules.new_game(players, chance="manual"), max_decisions)
        payoffs, digest = game_type.payoffs(start), _digest(rules)
        outcomes, secrets = game_type.most_outcomes(rules), game_type.has_imperfect_information(rules)
        info = pyspiel.GameInfo(
            num_distinct_actions=len(rules.actions),
            max_chance_outcomes=outcomes,
            num_players=players,
            min_utility=payoffs.lowest,
            max_utility=payoffs.highest,
            utility_sum=payoffs.total,
            max_game_length=max_decisions,
        )
        parameters = {
            "rules": rules.name,
            "players": players,
            "max_decisions": max_decisions,
            "digest": digest,
        }
        if rules.variants:
            parameters["variants"] = "+".join(rules.variants)
        together = inspect(rules).goal.sides == "together"
        kind = _game_type(
            rules.players, chance=outcomes > 0, secrets=secrets, total=payoffs.total, together=together
        )
        super().__init__(kind, info, parameters)
        self.rules = _loaded[digest] = rules
        self._start = start
        self._player_ids = _player_ids(start.game)

    def new_initial_state(self) -> _State:
        return _State(self, _Play(self._start.copy(), self._start, {}, self._player_ids))

    def max_chance_nodes_in_history(self) -> int:
        return MAX_CHANCE_EVENTS if self.max_chance_outcomes() else 0

    def make_py_observer(
        self, iig_obs_type: Any = None, params: dict[str, Any] | None = None
    ) -> _Observer | None:
        """An observer of this kind, or `None` if it is not offered, as OpenSpiel's tools expect."""
        if isinstance(iig_obs_type, dict):  # With no type to give, OpenSpiel passes the parameters first.
            iig_obs_type, params = None, iig_obs_type
        kind = iig_obs_type or pyspiel.IIGObservationType(perfect_recall=False)
        if params:
            raise UsageError("an observer takes no parameters")
        everyones = kind.private_info == pyspiel.PrivateInfoType.ALL_PLAYERS
        return None if everyones or (kind.perfect_recall and not kind.public_info) else _Observer(self, kind)

    def __reduce__(self) -> tuple[Any, ...]:
        return load, (self.rules, self.num_players(), self.max_game_length())


_game = lru_cache(maxsize=16)(_Game)


def _player_ids(game: Game) -> dict[str | None, int]:
    """OpenSpiel's number for each value of `SequentialGame.actor`."""
    special = {CHANCE: int(pyspiel.PlayerId.CHANCE), None: int(pyspiel.PlayerId.TERMINAL)}
    return special | {player: seat for seat, player in enumerate(game.players)}


@define
class _Play:
    """All that a state holds. OpenSpiel clones a state by a deep copy of each attribute, so there is one."""

    now: SequentialGame
    origin: SequentialGame
    """Where the state's history begins. It is never played on."""
    information_states: dict[str | None, InformationState]
    """Each is brought up to date only when asked for, so playouts pay nothing for perfect recall."""
    player_ids: dict[str | None, int]

    def __deepcopy__(self, memo: object) -> _Play:
        return _Play(self.now.copy(), self.origin, dict(self.information_states), self.player_ids)


class _State(pyspiel.State):  # type: ignore[misc]
    def __init__(self, game: _Game, play: _Play) -> None:
        super().__init__(game)
        self._play = play

    @property
    def game(self) -> Game:
        """A copy of the game as it stands, with every secret."""
        return self._play.now.game.copy()

    def current_player(self) -> int:
        return self._play.player_ids[self._play.now.actor]

    def is_terminal(self) -> bool:
        return self._play.now.actor is None

    # The base class has the next two, but it calls back into Python several times for each.

    def is_chance_node(self) -> bool:
        return self._play.now.actor == CHANCE

    def legal_actions(self, player: int | None = None) -> list[int]:
        return self._play.now.legal() if player is None else super().legal_actions(player)

    def _legal_actions(self, player: int) -> list[int]:
        return self._play.now.legal()

    def chance_outcomes(self) -> list[tuple[int, float]]:
        return self._play.now.chance_outcomes()

    def _apply_action(self, action: int) -> None:
        self._play.now.apply(action)

    def returns(self) -> list[float]:
        return self._play.now.returns()

    def _action_to_string(self, player: int, action: int) -> str:
        now = self._play.now
        actions = now.game.rules.actions
        if player >= 0:
            return str(actions[action]) if 0 <= action < len(actions) else f"action {action}"
        outcomes = (
            dict(zip(now.legal(), now.game.actions(CHANCE), strict=True)) if now.actor == CHANCE else {}
        )
        return str(outcomes.get(action, f"outcome {action}"))

    def resample_from_infostate(self, player_id: int, probability_sampler: Callable[[], float]) -> _State:
        """A state that this player cannot tell from the real one. Its history starts here."""
        player, real = self._name(player_id), self._play.now
        origin = real.copy(real.game.resample(player, seed=int(probability_sampler() * 2**53)))
        known = self._information_state(player)._replace(position=origin, moves=0)
        return _State(self.get_game(), _Play(origin.copy(), origin, {player: known}, self._play.player_ids))

    def _name(self, seat: int) -> str:
        players = self._play.now.game.players
        if not 0 <= seat < len(players):
            raise UsageError(f"the players are 0 to {len(players) - 1}, not {seat}")
        return players[seat]

    def _information_state(self, player: str | None) -> InformationState:
        play = self._play
        known = play.information_states.get(player) or InformationState.first(player, play.origin)
        for move in self.history()[known.moves :]:
            known = known.after(move)
        play.information_states[player] = known
        return known

    def __str__(self) -> str:
        """Solvers key states by this, so it holds all that bears on the rest of the game and its returns."""
        now = self._play.now
        game, inspector = now.game, inspect(now.game)
        return compact(
            {
                "round": game.round,
                "phase": game.phase,
                "actor": now.actor,
                "prompt": _asked(game, now.actor),
                "state": inspector.whole_state(),
                "result": game.result and asdict(game.result),
                "decisions_left": now.decisions_left,
                "continuation": inspector.continuation(),
            }
        )

    def __deepcopy__(self, memo: object) -> Any:
        return self.clone()

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, (self.get_game(), self.serialize())


def _asked(game: Game, player: str | None) -> dict[str, Any] | None:
    prompt = game.prompt(player)
    return {"source": prompt.source, "data": prompt.data} if prompt else None


def _unpickled(game: _Game, text: str) -> Any:
    return game.deserialize_state(text)


class _Observer:
    """What OpenSpiel calls a PyObserver. Only a whole view of the present has a tensor."""

    def __init__(self, game: _Game, kind: pyspiel.IIGObservationType) -> None:
        self._perfect_recall, self._public = kind.perfect_recall, kind.public_info
        self._private = kind.private_info == pyspiel.PrivateInfoType.SINGLE_PLAYER
        self._encoding = None
        self.tensor: Any = None
        self.dict = {}
        if self._public and not self._perfect_recall:
            self._encoding = encoding_of(game.rules, game.num_players())
            self.tensor = np.zeros_like(self._encoding.low)
            self.dict = self._encoding.named(self.tensor)

    def set_from(self, state: _State, player: int) -> None:
        if self._encoding:
            self._encoding.write(self.tensor, state._play.now.game, self._viewer(state, player))

    def string_from(self, state: _State, player: int) -> str:
        viewer, game = self._viewer(state, player), state._play.now.game
        if self._perfect_recall:
            return str(state._information_state(viewer))
        own, view = {"player": viewer, "prompt": _asked(game, viewer)}, game.view(viewer)
        if self._public:
            return compact(own | view)
        return "\n".join([compact(own), *changes(game.view(None), view)])

    def _viewer(self, state: _State, player: int) -> str | None:
        return state._name(player) if self._private else None


# OpenSpiel lets go of this function after Python has shut down, and aborts if that frees it.
vars(_from_parameters)["never_freed"] = _from_parameters
pyspiel.register_game(_game_type(range(1, 33), chance=True, secrets=True, total=None), _from_parameters)
