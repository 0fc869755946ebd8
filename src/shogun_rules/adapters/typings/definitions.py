"""The shapes of one ruleset's views, events and updates. Each is defined before it is used."""

from __future__ import annotations

from itertools import chain, count
from unicodedata import normalize

from shogun_rules.adapters.typings.shapes import (
    Constants,
    Definition,
    Field,
    ListOf,
    MapOf,
    Named,
    Record,
    Scalar,
    Shape,
    either,
    or_null,
)
from shogun_rules.checker.types import Type
from shogun_rules.engine.api import CHANCE, EventShape, Rules, StateVariable, inspect

INTEGER, NUMBER, BOOLEAN, STRING = Scalar.INTEGER, Scalar.NUMBER, Scalar.BOOLEAN, Scalar.STRING
_DATA = MapOf(STRING, Scalar.ANYTHING)
_ARGUMENTS = MapOf(STRING, either(STRING, INTEGER, BOOLEAN))

# Later definitions need these names, and so do the two languages.
_RESERVED = """
    Player Phase Hidden State Result View GameEvent Refusal Action Option Unavailable Prompt Change Step Seat
    Update Preview Array Object Partial Record
    Any False Literal Never None NotRequired True TypeAlias TypedDict
"""


def definitions(rules: Rules) -> list[Definition]:
    return _Definer(rules).all()


class _Definer:
    def __init__(self, rules: Rules) -> None:
        self._rules, self._declared = rules, inspect(rules)
        self._taken = set(_RESERVED.split())
        self._found: list[Definition] = []
        self._rows: dict[str, Named] = {}
        self._bags: dict[Type, Named] = {}

    def all(self) -> list[Definition]:
        declared = self._declared
        seated = {player: None for size in self._rules.players for player in declared.players(size)}
        self._define("Player", Constants(tuple(seated)))
        self._define("Phase", Constants(declared.phases))
        for name, table in declared.tables.items():
            is_players = name == declared.player_table and set(table.rows) == set(seated)
            self._rows[name] = Named("Player") if is_players else self._new(name, Constants(table.rows))
        self._view()
        self._events()
        self._prompts()
        self._updates()
        return self._found

    def _define(self, name: str, shape: Shape | Record) -> Named:
        self._found.append(Definition(name, shape))
        return Named(name)

    def _new(self, words: str, shape: Shape | Record) -> Named:
        """Defines it under a name made of the author's words."""
        name = "".join(word[:1].upper() + word[1:] for word in normalize("NFKC", words).split("_"))
        # Both languages' reserved words begin with a small letter, but for those in `_RESERVED`.
        name = name if name.isidentifier() and not name[0].islower() else "Row"
        numbered = chain([name], (f"{name}{number}" for number in count(2)))
        name = next(free for free in numbered if free not in self._taken)
        self._taken.add(name)
        return self._define(name, shape)

    def _value(self, type_: Type) -> Shape:
        if type_.optional:
            return Scalar.NULL if type_.kind == "unknown" else or_null(self._value(type_.required))
        if type_.kind == "row":
            return self._rows[type_.table]
        if type_.kind == "list":
            return ListOf(self._value(type_.items))
        if type_.kind == "bag":
            return self._bag(type_.items)
        return {"int": INTEGER, "bool": BOOLEAN, "text": STRING}.get(type_.kind, Scalar.ANYTHING)

    def _bag(self, item: Type) -> Named:
        if item not in self._bags:
            key = self._rows[item.table] if item.kind == "row" else STRING
            fields = _record(size=INTEGER, items=MapOf(key, INTEGER))
            self._bags[item] = self._new(f"{item.table or item.kind}_bag", fields)
        return self._bags[item]

    def _cells(self, variable: StateVariable) -> Shape:
        shape = self._value(variable.type)
        shape = either(shape, Named("Hidden")) if variable.secret else shape
        in_play = [self._declared.rows_in_play(variable.name, size) for size in self._rules.players]
        for index, table in reversed(list(enumerate(variable.index_tables))):
            rows = set(self._declared.tables[table].rows)
            shape = MapOf(self._rows[table], shape, all(set(each[index]) == rows for each in in_play))
        return shape

    def _view(self) -> None:
        player, about = Named("Player"), self._rules.descriptions.get("state", {})
        self._define("Hidden", Record((Field("hidden", Constants((True,))), Field("size", INTEGER, True))))
        variables = self._declared.variables.values()
        fields = [Field(v.name, self._cells(v), about=about.get(v.name, "")) for v in variables]
        state = self._define("State", Record(tuple(fields)))
        result = _record(winners=ListOf(player), scores=MapOf(player, INTEGER), reason=STRING, text=STRING)
        view = _record(
            players=ListOf(player),
            round=INTEGER,
            phase=or_null(Named("Phase")),
            to_act=ListOf(either(player, Constants((CHANCE,)))),
            time_limit=or_null(INTEGER),
            result=or_null(self._define("Result", result)),
            state=state,
        )
        self._define("View", view)

    def _events(self) -> None:
        player = Named("Player")
        data = {
            "chose": [_record(player=player, action=STRING, name=STRING, arguments=_ARGUMENTS)],
            "clock_started": [_record(seconds=INTEGER)],
            "time_ran_out": [_record()],
        }
        for event in self._declared.event_shapes:
            data.setdefault(event.kind, []).append(self._data(event))
        events = []
        for kind, records in data.items():
            shape = either(*(self._new(f"{kind}_data", record) for record in dict.fromkeys(records)))
            fields = _record(kind=Constants((kind,)), data=shape, text=STRING, source=STRING)
            events.append(self._new(f"{kind}_event", fields))
        self._define("GameEvent", either(*events))

    def _data(self, event: EventShape) -> Record:
        player, cell = Named("Player"), ListOf(STRING)
        match event.kind if event.is_automatic else None:
            case "phase":
                return _record(phase=Named("Phase"), round=INTEGER)
            case "scored":
                anyone = self._rows[self._declared.player_table]
                return _record(player=anyone, change=INTEGER, score=INTEGER, rule=STRING)
            case "drew":
                items = or_null(self._bag(event.types[0].items))
                return _record(**{"from": cell}, to=cell, count=INTEGER, items=items)
            case "rolled":
                return _record(result=self._value(event.types[0]), to=or_null(cell))
        shown = {key: self._value(type_) for key, type_ in zip(event.keys, event.types, strict=True)}
        if event.is_automatic and event.kind == "ended":
            shown |= {"reason": STRING, "winners": ListOf(player)}
        return _record(**shown)

    def _prompts(self) -> None:
        refusal = self._define("Refusal", _record(condition=STRING, text=STRING, source=STRING))
        fields = _record(text=STRING, name=STRING, data=_ARGUMENTS, types=MapOf(STRING, STRING), id=INTEGER)
        action = self._define("Action", Record((*fields.fields, Field("probability", ListOf(INTEGER), True))))
        fields = _record(action=action, text=STRING, data=_DATA, token=STRING)
        option = self._define("Option", Record((*fields.fields, Field("undoable", BOOLEAN, True))))
        greyed = self._define("Unavailable", _record(text=STRING, refusal=refusal, action=or_null(action)))
        prompt = _record(
            text=STRING,
            data=_DATA,
            options=ListOf(option),
            rule=STRING,
            source=STRING,
            unavailable=ListOf(greyed),
        )
        self._define("Prompt", prompt)

    def _updates(self) -> None:
        player, view, prompt = Named("Player"), Named("View"), or_null(Named("Prompt"))
        events, anything = ListOf(Named("GameEvent")), Scalar.ANYTHING
        changes = ListOf(
            self._define("Change", _record(path=ListOf(STRING), before=anything, after=anything))
        )
        update = _record(
            cursor=STRING,
            player=or_null(player),
            view=view,
            events_from=INTEGER,
            events=events,
            steps=ListOf(self._define("Step", _record(changes=changes, event_count=INTEGER))),
            prompt=prompt,
            undo_token=or_null(STRING),
            seats=MapOf(player, self._define("Seat", _record(name=STRING, bot=or_null(STRING)))),
            deadline=or_null(NUMBER),
            turn_deadlines=MapOf(player, NUMBER),
            now=NUMBER,
        )
        self._define("Update", update)
        preview = _record(
            tokens=ListOf(STRING), final=BOOLEAN, view=view, changes=changes, events=events, prompt=prompt
        )
        self._define("Preview", preview)


def _record(**shapes: Shape) -> Record:
    return Record(tuple(Field(key, shape) for key, shape in shapes.items()))
