"""Any ruleset as a PettingZoo AEC environment."""

from __future__ import annotations

import json
from pathlib import Path
from random import Random
from typing import Any, ClassVar

try:
    import numpy as np
    from gymnasium import spaces
    from pettingzoo import AECEnv  # type: ignore[import-untyped]
    from pettingzoo.utils.wrappers import OrderEnforcingWrapper  # type: ignore[import-untyped]
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        f'This adapter needs {error.name}. Install it with: pip install ".[pettingzoo]"',
        name=error.name,
    ) from None

from shogun_rules.adapters.encoding import encoding_of
from shogun_rules.adapters.sequential import MAX_DECISIONS, SequentialGame, as_rules, checked_max_decisions
from shogun_rules.engine.api import Game, Rules, checked_seed
from shogun_rules.errors import UsageError

__all__ = ["env"]


def env(
    rules: Rules | str | Path,
    players: int,
    max_decisions: int = MAX_DECISIONS,
    render_mode: str | None = None,
) -> AECEnv:
    """An environment whose agents are the game's players. It truncates after `max_decisions`."""
    return OrderEnforcingWrapper(_Env(as_rules(rules), players, max_decisions, render_mode))


class _Env(AECEnv):  # type: ignore[misc]
    metadata: ClassVar[dict[str, Any]] = {
        "name": "shogun_rules",
        "render_modes": ["ansi", "human"],
        "is_parallelizable": False,
    }

    def __init__(self, rules: Rules, players: int, max_decisions: int, render_mode: str | None) -> None:
        super().__init__()
        if render_mode not in (None, "ansi", "human"):
            raise UsageError(f"render_mode is 'ansi', 'human' or None, not {render_mode!r:.40}")
        if not rules.actions:
            raise UsageError(f"{rules.name} has no decision for an agent to take")
        self.rules = rules
        self.render_mode = render_mode
        self.possible_agents = list(rules.new_game(players, chance="manual").players)
        self._max_decisions = checked_max_decisions(max_decisions)
        self._seeds = Random()
        encoding, count = encoding_of(rules, players), len(rules.actions)
        self.observation_parts = dict(encoding.parts)
        # Each agent has spaces of its own, since a space holds the generator that samples it.
        self.action_spaces: dict[str, spaces.Space[Any]] = {
            agent: spaces.Discrete(count) for agent in self.possible_agents
        }
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=spaces.Box(encoding.low, encoding.high, dtype=np.float32),
                action_mask=spaces.Box(0, 1, (count,), np.int8),
            )
            for agent in self.possible_agents
        }

    @property
    def game(self) -> Game:
        """A copy of the game as it stands, with every secret."""
        return self._now.game.copy()

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """With a seed, the game is that of `new_game`, and later resets follow from it."""
        if seed is None:
            seed = self._seeds.getrandbits(128)
        else:
            self._seeds = Random(checked_seed(seed))
        self.agents = list(self.possible_agents)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self._skip_agent_selection = None
        self._now = SequentialGame(self.rules.new_game(len(self.agents), seed), self._max_decisions)
        self._update()

    def step(self, action: Any) -> None:
        if self._now.actor is None:
            self._was_dead_step(action)
        else:
            self._now.apply(action)
            self._update()

    def _update(self) -> None:
        now = self._now
        self.agent_selection = now.actor or self.agents[0]
        self.rewards = dict(zip(self.agents, now.returns(), strict=True))
        self._cumulative_rewards = dict(self.rewards)  # All that came before was 0.
        self.terminations = dict.fromkeys(self.agents, now.game.over)
        self.truncations = dict.fromkeys(self.agents, now.actor is None and not now.game.over)
        if self.render_mode == "human":
            self.render()

    def observe(self, agent: str) -> dict[str, Any]:
        encoding = encoding_of(self.rules, len(self.possible_agents))
        floats, mask = np.empty_like(encoding.low), np.zeros(len(self.rules.actions), np.int8)
        encoding.write(floats, self._now.game, agent)
        if agent == self._now.actor:
            mask[self._now.legal()] = 1
        return {"observation": floats, "action_mask": mask}

    def render(self) -> str | None:
        """A spectator's view, as JSON: returned in the mode "ansi", and printed in the mode "human"."""
        text = self.render_mode and json.dumps(self._now.game.view(None), indent=1)
        if self.render_mode != "human":
            return text
        print(text)
        return None

    def close(self) -> None:
        """There is nothing to release."""
