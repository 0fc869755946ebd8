"""The rule language turned into English, for rules whose author wrote no description."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from shogun_rules.render.rulebook.book import Step, capitalised, heading
from shogun_rules.render.rulebook.phrases import Phrases, is_test
from shogun_rules.syntax import tree
from shogun_rules.syntax.printer import show
from shogun_rules.words import listed, spaced


class Paraphrase(Phrases):
    """Puts one rule into English, a sentence for each step."""

    def steps(self, node: tree.Node) -> tuple[Step, ...]:
        return tuple(Step(depth, capitalised(text)) for depth, text in self._lines(node, 0))

    def _block(self, body: Iterable[tree.Node], depth: int) -> Iterator[tuple[int, str]]:
        for node in body:
            # A condition with words of its own is a passage by itself.
            if not (isinstance(node, tree.Require) and node.description):
                yield from self._lines(node, depth)

    def _under(self, head: str, body: Iterable[tree.Node], depth: int) -> Iterator[tuple[int, str]]:
        lines = list(self._block(body, depth + 1))
        if len(lines) == 1:
            yield depth, f"{head}: {lines[0][1]}"
        else:
            yield depth, head + (":" if lines else ".")
            yield from lines

    def _lines(self, node: tree.Node, depth: int) -> Iterator[tuple[int, str]]:
        say = self.value
        match node:
            case tree.Hook(moment="instead", body=()):
                when = f"when {self.test(node.condition)}: " if node.condition else ""
                yield depth, f"{when}skip “{heading(node.target[-1].text)}”."
            case tree.Hook(condition=tree.Expression() as condition):
                yield from self._under(f"when {self.test(condition)}", node.body, depth)
            case tree.Routine() | tree.Its() | tree.Hook():
                yield from self._block(node.body, depth)
            case tree.Option():
                if node.parameters:
                    yield (
                        depth,
                        "choose " + listed([f"one {self._loop(p, 'from')}" for p in node.parameters]) + ".",
                    )
                yield from self._block(node.body, depth)
            case tree.If():
                yield from self._under(f"if {self.test(node.condition)}", node.then, depth)
                if node.otherwise:
                    yield from self._under("otherwise", node.otherwise, depth)
            case tree.For():
                yield from self._under(self._loops(node.loops), node.body, depth)
            case tree.While():
                yield from self._under(f"as long as {self.test(node.condition)}", node.body, depth)
            case tree.Repeat():
                head = f"repeat {say(node.times)} times" if node.times else "repeat"
                yield from self._under(head, node.body, depth)
            case tree.Together():
                how = "all at once" if node.negotiated else "all at once and in secret"
                limit = f", within {say(node.seconds)} seconds" if node.seconds else ""
                yield from self._under(f"{self._loops([node.loop])}, {how}{limit}", node.body, depth)
            case tree.Choose():
                verb = "may choose" if node.optional else "chooses"
                where = f" where {self.test(node.condition)}" if node.condition else ""
                what = f"{say(node.target)} from {say(node.items)}{where}"
                if node.amount:
                    amount = "any" if show(node.amount) == "any" else say(node.amount)
                    among = say(node.items) + where + self._worth(node.worth)
                    what = f"{amount} of {among}, as {say(node.target)}"
                yield depth, f"{say(node.chooser)} {verb} {what}."
                yield from self._block(node.body, depth + 1)
            case tree.Menu():
                names = ", ".join(spaced(option.name.text) for option in node.options)
                yield depth, f"{say(node.chooser)} chooses one of: {names}."
            case tree.Label() | tree.Assumed():
                pass
            case _:
                yield depth, self._sentence(node)

    def _is_pile(self, cell: tree.Expression) -> bool:
        found = self._context.names.find(cell.subject if isinstance(cell, tree.Index) else cell)
        return isinstance(found, tree.State) and found.type.container == "pile"

    def _worth(self, worth: tree.Worth | None) -> str:
        if worth is None:
            return ""
        measure = f", counting {self.value(worth.value)}" if worth.value else ""
        return (
            f", together worth {f'{worth.bound} ' if worth.bound else ''}{self.value(worth.total)}{measure}"
        )

    def _sentence(self, node: tree.Node) -> str:
        say = self.value
        match node:
            case tree.Let():
                return f"let {say(node.name)} be {say(node.value)}."
            case tree.Assign(operator="="):
                return f"set {say(node.target)} to {say(node.value)}."
            case tree.Assign(operator="+="):
                return f"add {say(node.value)} to {say(node.target)}."
            case tree.Assign():
                return f"take {say(node.value)} away from {say(node.target)}."
            case tree.Run(call=call):
                return f"follow “{heading(call.name.text)}”{self._arguments(call, ' with ')}."
            case tree.Stop():
                return "stop repeating."
            case tree.Return(value=tree.Expression() as test) if is_test(test):
                return f"this holds if {self.test(test)}."
            case tree.Return():
                return f"the result is {say(node.value)}." if node.value else "this rule is over."
            case tree.Move():
                what = "up to " * node.up_to + say(node.what)
                source = f" from {say(node.source)}" if node.source else ""
                return f"move {what}{source} to {say(node.destination)}."
            case tree.Look():
                return f"show {say(node.cards)} to {say(node.lookers)}."
            case tree.Shuffle():
                return f"shuffle {say(node.cards)}{f' into {say(node.pile)}' if node.pile else ''}."
            case tree.Draw():
                how = "from the top of" if self._is_pile(node.source) else "at random from"
                return f"draw {say(node.count)} {how} {say(node.source)} to {say(node.destination)}."
            case tree.Roll(count=tree.Expression() as count):
                return f"roll {say(count)} dice with the faces {say(node.faces)}, as {say(node.target)}."
            case tree.Roll():
                return f"pick {say(node.target)} at random from {say(node.faces)}."
            case tree.Require(condition=tree.Allowance() as limit):
                return f"each player may do this {say(limit)}."
            case tree.Require():
                return f"allowed only if {self.test(node.condition)}."
            case tree.Announce():
                return f"tell {say(node.audience) if node.audience else 'everyone'}: {say(node.text)}"
            case tree.End():
                winners = say(node.winners) if node.winners else "whoever has the highest score"
                return f"the game ends, won by {winners}." + (
                    f" {say(node.description)}" if node.description else ""
                )
            case tree.Adjust():
                target, amount = f"“{heading(node.target.text)}”", say(node.value)
                change = f"add {amount} to {target}." if node.mode == "by" else f"{target} becomes {amount}."
                return f"when {self.test(node.condition)}: {change}" if node.condition else change
            case tree.Invariant():
                return f"it is always so that {self.test(node.condition)}."
            case tree.Subset():
                return f"each {spaced(node.table.text)} where {self.test(node.condition)}."
            case tree.Pool():
                return f"nothing is made or lost among {listed([say(name) for name in node.holders])}."
        return show(node)

    def _arguments(self, call: tree.Call, before: str) -> str:
        return (
            before + listed([self.value(argument) for argument in call.arguments]) if call.arguments else ""
        )


def aim(goal: tree.Goal) -> str:
    """What the players play for."""
    to_win = goal.aim == "win"
    if goal.together:
        text = "The players all win or lose together." if to_win else "The players all play for one score."
    elif goal.teams:
        shared = "win or lose together" if to_win else "play for one score"
        text = f"Players with the same “{spaced(goal.teams.text)}” are partners, and {shared}."
    else:
        text = "Each player plays to win." if to_win else "Each player plays for their own score."
    return text + (f" The final scores add up to {goal.total.value}." if goal.total else "")
