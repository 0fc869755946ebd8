"""From the grammar's rules to expressions and statements.

Each builder has the name of a rule or alias, and gets the place of its first token and then its parts.
"""

from __future__ import annotations

from collections.abc import Callable
from itertools import groupby
from typing import Any

from attrs import evolve

from shogun_rules.syntax import tree
from shogun_rules.syntax.lexer import Token
from shogun_rules.syntax.source import Position, SourceError, Span

Builders = dict[str, Callable[..., Any]]


def _text(at: Position, *pieces: Token | tree.Placeholder) -> tree.Text:
    parts: list[Any] = []
    for is_words, group in groupby(pieces, lambda piece: isinstance(piece, Token)):
        run: list[Any] = list(group)
        parts += ["".join(token.text for token in run)] if is_words else run
    return tree.Text(at, tuple(parts))


def _many(at: Position, *items: object) -> tuple[object, ...]:
    return items


def _words(at: Position, *words: Token) -> Token:
    return Token("words", " ".join(word.text for word in words), at)


def _bracketed(at: Position, inner: tree.Expression) -> tree.Expression:
    return inner if isinstance(inner, tree.Name) else evolve(inner, at=at)


def _block(lines: tree.Block | tree.Statement | None) -> tree.Block:
    return lines if isinstance(lines, tuple) else () if lines is None else (lines,)


def _choose(at: Position, chooser: tree.Expression, verb: Token, *parts: Any) -> tree.Choose:
    target, items, condition, action, prompt, forced, body = parts
    for line in body:
        if not isinstance(line, tree.Require | tree.Label | tree.Assumed):
            message = "only 'require', 'label' and 'assumed' lines go under a choice; indent this line less"
            raise SourceError(line.at, message)
    optional = verb.text != "chooses"
    return tree.Choose(at, chooser, optional, target, items, condition, action, prompt, bool(forced), body)


def _choose_several(
    at: Position, chooser: tree.Expression, verb: Token, amount: tree.Expression, *parts: Any
) -> tree.Choose:
    target, items, condition, worth, action, prompt, body = parts
    choice = _choose(at, chooser, verb, target, items, condition, action, prompt, None, body)
    return evolve(choice, amount=amount, worth=worth)


def _limit(at: Position, allowance: tree.Allowance, about: dict[str, Any]) -> tree.Require:
    name = tree.Name(at, "at_most" if allowance.times else "once")
    return tree.Require(at, name, allowance, **about, span=allowance.span)


def _restricted(at: Position, *parts: tree.Expression) -> tuple[tree.Expression, ...]:
    *others, last, condition = parts
    span = last.span and condition.span and Span(*last.span[:2], *condition.span[2:])
    return (*others, tree.Restricted(last.at, last, condition, span=span))


def option(
    at: Position,
    name: tree.Name,
    choices: tuple[tree.Loop, ...] | None,
    about: dict[str, Any],
    body: tree.Block,
) -> tree.Option:
    if allowance := about["allowance"]:
        body = (_limit(allowance.at, allowance, {"description": None, "assumed": False}), *body)
    return tree.Option(at, name, choices or (), about["description"], about["assumed"], body)


SMALL_PARTS: Builders = {
    "many": _many,
    "words": _words,
    "name": lambda at, word: tree.Name(at, word.text),
    "number": lambda at, digits: tree.Number(at, int(digits.text)),
    "text": _text,
    "placeholder": lambda at, key, value: tree.Placeholder(at, key and key.text, value),
    "plural": lambda at, forms: tree.Placeholder(at, None, tree.Plural(at, *forms.text.split("|"))),
    "about": lambda at, description, assumed: {"description": description, "assumed": bool(assumed)},
    "type": lambda at, name, maybe: tree.TypeName(at, name, None, bool(maybe)),
    "container_type": lambda at, container, name, maybe: tree.TypeName(at, name, container.text, bool(maybe)),
}

EXPRESSIONS: Builders = {
    "conditional": tree.Conditional,
    "binary": lambda at, left, operator, right: tree.Binary(at, operator.text, left, right),
    "unary": lambda at, operator, operand: tree.Unary(at, operator.text, operand),
    "member_of": tree.Member,
    "item_of": lambda at, subject, *indexes: tree.Index(at, subject, indexes),
    "call": tree.Call,
    "pile_end": lambda at, end, count, pile: tree.PileEnd(at, end.text, count, pile),
    "bracketed": _bracketed,
    "list_of": lambda at, *items: tree.ListOf(at, items),
    "bag_of": lambda at, *items: tree.BagOf(at, items, ()),
    "bag_for": lambda at, item, *loops: tree.BagOf(at, (item,), loops),
    "bag_item": tree.BagItem,
    "comprehension": lambda at, value, *rest: tree.Comprehension(at, value, rest[:-1], rest[-1]),
    "keys": lambda at, *keys: tree.ListOf(keys[0].at, keys) if keys[1:] else keys[0],
    "restricted": _restricted,
    "loop": tree.Loop,
}

STATEMENTS: Builders = {
    "branch": lambda at, condition, then, otherwise: tree.If(at, condition, _block(then), _block(otherwise)),
    "for_each": tree.For,
    "while_true": tree.While,
    "repeat": tree.Repeat,
    "choose": _choose,
    "menu": lambda at, chooser, prompt, forced, options: tree.Menu(
        at, chooser, prompt, bool(forced), options
    ),
    "choose_several": _choose_several,
    "amount_up_to": lambda at, most: tree.Binary(at, "..", tree.Number(at, 0), most),
    "worth": lambda at, bound, total, value: tree.Worth(at, bound and bound.text, total, value),
    "option": option,
    "option_end": lambda at, description, allowance, assumed: {
        "description": description,
        "allowance": allowance,
        "assumed": bool(assumed),
    },
    "once_each": lambda at, period: tree.Allowance(at, None, period),
    "times_each": tree.Allowance,
    "limit": _limit,
    "at_once": lambda at, word, *parts: tree.Together(at, word.text == "negotiate", *parts),
    "let": tree.Let,
    "assign": lambda at, target, operator, value: tree.Assign(at, target, operator.text, value),
    "run": tree.Run,
    "stop": tree.Stop,
    "leave": tree.Return,
    "move": lambda at, up_to, what, source, destination: tree.Move(
        at, what, source, destination, bool(up_to)
    ),
    "move_end": lambda at, cards, destination: tree.Move(at, cards, None, destination, up_to=False),
    "look": lambda at, lookers, verb, cards: tree.Look(at, lookers, cards),
    "shuffle": tree.Shuffle,
    "draw": tree.Draw,
    "roll": tree.Roll,
    "pick": lambda at, target, items: tree.Roll(at, None, items, target),
    "announce": lambda at, word, kind, audience, text: tree.Announce(
        at, kind, audience, text, word.text == "reveal"
    ),
    "end": tree.End,
    "require": lambda at, name, condition, about: tree.Require(at, name, condition, **about),
    "label": tree.Label,
    "assumption": tree.Assumed,
    "given_players": lambda at, count, body: tree.Section(at, "given", count.value, body),
    "section": lambda at, word, lines: tree.Section(at, word.text, None, _block(lines)),
    "expect": lambda at, lines: tree.Section(at, "expect", None, _block(lines)),
    "needs": tree.Needs,
    "plays": lambda at, player, action, arguments: tree.Plays(at, player, action, arguments or ()),
    "chance_gives": lambda at, *outcomes: tree.ChanceGives(at, outcomes),
    "play_on": tree.PlayOn,
    "time_runs_out": tree.TimeRunsOut,
    "holds": tree.Holds,
    "can_play": lambda at, player, can, action, arguments, because: tree.CanPlay(
        at, tree.Plays(at, player, action, arguments or ()), can.text == "can", because
    ),
    "can_see": lambda at, player, verb, size, cell: tree.Sees(
        at, player, cell, bool(size), verb.text != "cannot see"
    ),
    "was_told": lambda at, player, verb, kind: tree.WasTold(at, player, kind, verb.text == "was told"),
}
