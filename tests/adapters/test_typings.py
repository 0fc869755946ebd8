"""`types`: real updates must fit what it writes, by tsc and by mypy, and wrong uses must not."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

import shogun_rules as sr
from shogun_rules.cli import main
from shogun_rules.table import Table
from support.games import play_on
from support.settings import budget, program

ODD = """
game odd "Odd"
players 2..3
round play
table view(title: Text) "Named like a type."
  class  "a"
  import "b"
table 山
  峰
state
  list: list of view       "*/ \\"type: ignore"
  int: bag of Int = {1}
  from_[player, view]: Int?  seen by player
  lambda: 山?
phase play
  roll 2 of 1..6 into dice
  p1 chooses lambda from 山
  announce phase "Twice {global: 1}."
  announce phase "Or {global: true}."
  end done "Over, {class: lambda}."
"""
GAMES = budget(["odd", "senji", "kuhn_poker"], ["odd", "senji", "kuhn_poker", "edo", "tic_tac_toe"])


def tool(name):
    return program(str(Path(sys.executable).with_name(name)), name)


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    """The folder with each game's types, and each game's samples by the name of their type."""
    folder, samples = tmp_path_factory.mktemp("types"), {}
    (folder / "odd.rules").write_text(ODD, encoding="utf-8")
    for name in GAMES:
        source = str(folder / "odd.rules") if name == "odd" else name
        files = ["--typescript", str(folder / f"{name}.ts"), "--python", str(folder / f"{name}.py")]
        result = CliRunner().invoke(main, ["types", source, *files])
        assert result.exit_code == 0, result.output
        rules = sr.load(source)
        table = Table(rules.new_game(rules.players[0], 1))
        player = table.game.to_act[0]
        cursor, first = table.update(player)["cursor"], table.game.prompt(player).options[0].token
        samples[name] = [("Preview", table.preview(player, undoable=True))]
        table.act(player, first)
        samples[name].append(("Update", table.update(player, cursor)))
        game = play_on(table.game.copy(), seed=1)
        kinds = {(event.kind, *map(type, event.data.values())): event for event in game.events(player)}
        samples[name] += [("View", game.view(player)), *(("GameEvent", e.to_json()) for e in kinds.values())]
    return folder, samples


def test_typescript(written):
    folder, samples = written
    lines = [f'import type * as {name} from "./{name}";' for name in GAMES]
    for name in GAMES:
        for number, (type_, value) in enumerate(samples[name]):
            lines.append(f"const {name}{number}: {name}.{type_} = {json.dumps(value)};")
    uses = """
        function use(view: kuhn_poker.View, event: kuhn_poker.GameEvent, big: senji.View): void {
          const chips: number = view.state.chips.p1;
          if (event.kind === "scored") event.data.change.toFixed();
          // @ts-expect-error: a hand may be hidden
          const card: kuhn_poker.Card | null = view.state.hand.p1;
          // @ts-expect-error: there is no such state
          view.state.pot;
          // @ts-expect-error: a phase event has no score
          if (event.kind === "phase") event.data.score;
          // @ts-expect-error: this colour may have no seat
          const honour: number = big.state.honour.black;
        }
    """
    (folder / "use.ts").write_text("\n".join([*lines, uses]), encoding="utf-8")
    command = [tool("tsc"), "--strict", "--noEmit", "--lib", "es5", "--skipLibCheck", "use.ts"]

    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)

    assert done.returncode == 0, done.stdout[:3000]


def test_python(written):
    folder, samples = written
    lines = [f"import {name}" for name in GAMES]
    for name in GAMES:
        lines += [f"{name}{n}: {name}.{type_} = {value!r}" for n, (type_, value) in enumerate(samples[name])]
    # With --strict, an ignore that is not needed is an error.
    uses = """
def use(view: kuhn_poker.View, event: kuhn_poker.GameEvent) -> int:
    card: kuhn_poker.Card | None = view["state"]["hand"]["p1"]  # type: ignore[assignment]
    view["state"]["pot"]  # type: ignore[typeddict-item]
    return event["data"]["change"] if event["kind"] == "scored" else view["state"]["chips"]["p1"]
"""
    (folder / "use.py").write_text("\n".join([*lines, uses]), encoding="utf-8")

    for command in (
        [sys.executable, "use.py"],
        [tool("mypy"), "--strict", "--cache-dir", "/dev/null", "use.py"],
    ):
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stdout[:3000] + done.stderr


def test_without_a_file_it_prints():
    printed = CliRunner().invoke(main, ["types", "kuhn_poker"]).stdout
    both = json.loads(CliRunner().invoke(main, ["types", "kuhn_poker", "--json"]).stdout)

    assert 'export type Card = "jack" | "queen" | "king";' in printed
    assert both["typescript"] == printed
    assert 'Card: TypeAlias = Literal["jack", "queen", "king"]' in both["python"]
