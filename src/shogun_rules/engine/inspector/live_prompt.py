"""A player's prompt, made again only when it may have changed."""

from __future__ import annotations

from shogun_rules.engine.game import Game
from shogun_rules.engine.json_text import encoded
from shogun_rules.engine.questions import shown_by_question
from shogun_rules.engine.unavailable import unavailable_options


class LivePrompt:
    """Follows one game for a player."""

    def __init__(self, player: str) -> None:
        self._player = player
        self._basis: object = None
        self.text = "null"
        """`Prompt.to_json()` with its unavailable options, as JSON text. It is joined from kept pieces."""
        self.actions: dict[str, str] = {}
        """The text of each option's action, by its token."""

    def follow(self, game: Game, seen: object) -> None:
        """Catch up, while the player is to act. `seen` must change when their view or their events do."""
        machine, s = game._machine, game._state
        asked = machine.asked(s, machine.seat_of[self._player])
        assert asked
        with machine.running(s):
            question, options = shown_by_question(machine, s, asked)
        basis = seen, asked, question, options, game._undos.get(asked[0], 0)
        if basis == self._basis:
            return
        mint, line = game._mint(asked), machine.program.points[asked[1][0]].line
        actions, texts = {}, []
        for action_id, words in zip(asked[2], options, strict=True):
            action = machine.catalogue[action_id]
            token, action_json = mint.token(action, question, words), machine.catalogue.json_text(action_id)
            actions[token] = str(action)
            texts.append(f'{{"action":{action_json},{words.members},"token":"{token}"}}')
        unavailable = [option.to_json() for option in unavailable_options(machine, s, asked)]
        rest = encoded({"rule": line.rule, "source": str(line.at), "unavailable": unavailable})
        self.text = f'{{{question.members},"options":[{",".join(texts)}],{rest[1:]}'
        self._basis, self.actions = basis, actions
