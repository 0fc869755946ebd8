"""Mistakes that people really make in the two games. `validate` must catch each, and point to its rule."""

import json
import shutil
from importlib.resources import files
from itertools import takewhile
from pathlib import Path
from textwrap import dedent
from typing import NamedTuple

import pytest
from click.testing import CliRunner

from shogun_rules.cli import main
from shogun_rules.validation.playtest.sampling import Sampler
from support.rulesets import house_rule
from support.settings import FULL


class HouseRule(NamedTuple):
    """The report must cite the line marked `# here`."""

    game: str
    caught_by: str
    text: str

    def planted(self, folder):
        path = house_rule(folder, self.game, dedent(self.text).strip())
        lines = path.read_text(encoding="utf-8").splitlines()
        return path, path, [number for number, line in enumerate(lines, 1) if "# here" in line]


class Edit(NamedTuple):
    """Made in a copy of the game. The report must cite a line of the declaration that was edited."""

    file: str
    caught_by: str
    old: str
    new: str

    def planted(self, folder):
        game = self.file.partition("/")[0]
        shutil.copytree(str(files("shogun_rules.rulesets") / game), folder / game)
        path = folder / self.file
        before, _, after = text = path.read_text(encoding="utf-8").partition(self.old)
        assert text[1] and self.old not in after, "the edit must match the rules exactly once"
        path.write_text(before + self.new + after, encoding="utf-8")
        lines, edited = path.read_text(encoding="utf-8").splitlines(), before.count("\n") + 1
        first = next(number for number in range(edited, 0, -1) if lines[number - 1][:1].strip())
        length = len(list(takewhile(lambda line: line.startswith(" "), lines[first:])))
        return folder / game, path, range(first, first + length + 1)


MISTAKES = {
    "a typo in a constant": HouseRule("senji", "check", "set winning_honor = 40  # here"),
    "a typo in a rule": Edit(
        "senji/battle.rules", "check", "gain(defender, card.value)", "gain(defnder, card.value)"
    ),
    "arguments swapped": Edit(
        "senji/autumn.rules", "check", "gain(p, alliance_honour)", "gain(alliance_honour, p)"
    ),
    "an argument forgotten": HouseRule("edo", "check", "after round_end\n  take_ryo(5)  # here"),
    "a border with a missing place": Edit(
        "senji/components.rules", "check", "mutsu:      dewa", "mutsu:      ezo"
    ),
    "a card with a missing action": HouseRule(
        "edo", "check", 'extend table card\n  spy "Spy" [ryo_6, ryo_5]  # here'
    ),
    "a row pasted twice": HouseRule("edo", "check", 'extend table card\n  banker "Banker" [ryo_5]  # here'),
    "a new order with no effect": HouseRule("senji", "check", 'order fortify "Dig in."  # here'),
    "a roll among secret orders": Edit(
        "senji/spring.rules",
        "check",
        'p chooses order_at[here] from order as give_order "Give {here} its order."',
        "pick order_at[here] from order",
    ),
    "the goal off by one": Edit("senji/game.rules", "scenario", ">= winning_honour", "> winning_honour"),
    "the defender's win doubled": Edit(
        "senji/battle.rules",
        "scenario",
        "if winner == attacker then conquest",
        "if winner == defender then conquest",
    ),
    "a captured province keeps its order": Edit(
        "senji/battle.rules", "scenario", "  remove_order(here)\n", ""
    ),
    "an alliance costs its maker too": Edit(
        "senji/autumn.rules",
        "scenario",
        "for other in others(p)\n    lose(",
        "for other in players\n    lose(",
    ),
    "a power that works for the enemy": Edit(
        "senji/samurai.rules", "scenario", "fights_for(kato, winner)", "fights_for(kato, enemy_of(winner))"
    ),
    "income ranked backwards": Edit(
        "edo/upkeep.rules", "scenario", "by -influence(p, here)", "by influence(p, here)"
    ),
    "the start player passes the wrong way": Edit(
        "edo/upkeep.rules", "scenario", "left_of(start", "right_of(start"
    ),
    "one repetition too many": Edit("edo/turns.rules", "scenario", "0..repetitions - 1", "0..repetitions"),
    "an adjustment that hits everyone": HouseRule(
        "senji", "changed", "adjust production_yield(here) by +1  # here"
    ),
    "a support card never returned": Edit(
        "senji/battle.rules",
        "invariant",
        "move card from played_support[side] to cards[card.faction]",
        "played_support[side] -= card",
    ),
    "scored cards never discarded": Edit(
        "senji/autumn.rules",
        "invariant",
        "move combination.cards from hand[p] to discards",
        "hand[p] -= combination.cards",
    ),
    "lost units never return": Edit("senji/pieces.rules", "invariant", "  supply[p] += number\n", ""),
    "a fortress never handed back": Edit(
        "senji/pieces.rules",
        "invariant",
        "  if owner[here] != none then spare_fortresses[owner[here]] += 1\n",
        "",
    ),
    "a dead samurai stays on the map": Edit("senji/boons.rules", "invariant", "  post[hero] = none\n", ""),
    "a card from thin air": HouseRule(
        "senji", "invariant", "after capture(p, here)\n  hand[p] += {sun}  # here"
    ),
    "rice from thin air": HouseRule(
        "edo", "invariant", "after income\n  for p in players\n    goods[p] += {rice: 1}  # here"
    ),
    "a dismissed samurai vanishes": Edit("edo/upkeep.rules", "invariant", "  officials[p] += 1\n", ""),
    "a city's lots off by one": Edit(
        "edo/actions/building.rules", "scenario", "]) < here.lots", "]) <= here.lots"
    ),
    "a game that runs past midnight": HouseRule(
        "senji", "invariant", "invariant early_night: round < 4  # here"
    ),
    "the stack limit forgotten": HouseRule(
        "senji",
        "fault",
        """
        after activate_province(p, here) when supply[p] > 0 and owner[here] == p
          raise_units(p, here, 1)  # here
        """,
    ),
    "the supply forgotten": Edit(
        "senji/spring.rules", "fault", "room(p, here), supply[p])", "room(p, here))"
    ),
    "honour that goes negative": HouseRule(
        "senji", "fault", "after raid(p, here, water)\n  honour[p] -= 3  # here"
    ),
    "a cost that goes negative": HouseRule(
        "edo", "fault", "adjust ryo_to_build(p, task, kind) by -10 when round > 2  # here"
    ),
    "a tax on the penniless": HouseRule(
        "edo", "fault", "after wages\n  for p in players\n    pay(p, 5, {})  # here"
    ),
    "a share among no builders": HouseRule(
        "edo",
        "fault",
        """
        after pay_income(here) when round > 1
          take_ryo(start_player, 12 / size(builders[here]))  # here
        """,
    ),
    "the closed city has no tile": HouseRule(
        "edo",
        "fault",
        """
        after round_end
          for here in city
            take_ryo(start_player, first(tile_on[here].payouts))  # here
        """,
    ),
    "two effects that set each other off": HouseRule(
        "senji",
        "fault",
        """
        after gain(p, amount) when round > 1
          lose(left_of(p), 1)  # here
        after lose(p, amount) when round > 1
          gain(left_of(p), 1)
        """,
    ),
    "a forced discard from an empty hand": HouseRule(
        "senji",
        "no_move",
        """
        after autumn_turn(p) when round > 1
          p chooses card from hand[p] as tithe  # here
          move card from hand[p] to discards
        """,
    ),
    "a condition that nobody can always meet": HouseRule(
        "edo",
        "no_move",
        """
        before move_pieces.done_moving
          require toll: ryo[p] > 0 or round == 1 "Pay the toll."  # here
        """,
    ),
    "an end that cannot be reached": HouseRule("senji", "no_end", "set winning_honour = 60000  # here"),
    "the end check dropped": Edit("edo/game.rules", "no_end|fault", "income, end_check, ", "income, "),
    "an option that peeks at a hand": HouseRule(
        "senji",
        "leak",
        """
        option steal_sun(other from others(p)) in autumn_turn "Steal a sun from {other}"
          require has_sun: sun in hand[other] "They hold no sun."  # here
          move sun from hand[other] to hand[p]
        """,
    ),
    "an announcement of a hand": HouseRule(
        "senji", "leak", 'after autumn_turn(p)\n  announce summary "{p} ends with {hand[p]}."  # here'
    ),
    "a label that shows a plan": HouseRule(
        "edo",
        "leak",
        """
        option taunt in move_pieces "Taunt {planned_action[left_of(p), slot_3]}"  # here
          stop
        """,
    ),
    "a bonus for planning first": HouseRule(
        "edo",
        "order",
        """
        state quickest: player?
        after plan_slot(p, s) when quickest == none
          quickest = p  # here
        """,
    ),
}


def citations(report, caught_by):
    if caught_by == "check":
        return [diagnostic for diagnostic in report["diagnostics"] if diagnostic["severity"] == "error"]
    if caught_by in ("scenario", "changed"):
        failed = [scenario for scenario in report["scenarios"] if scenario["status"] == "failed"]
        assert {scenario["changed"] for scenario in failed} == {caught_by == "changed"}
        return [change for scenario in failed for change in scenario["touched_by"]]
    assert report["playtest"], report["to_do"]
    failures = [f for f in report["playtest"]["failures"] if f["kind"] in caught_by.split("|")]
    assert failures, report["playtest"]["failures"]
    return failures[0]["places"] + failures[0]["touched_by"]


# Most cost a whole validation. `make test` takes those that `check` finds, and the last of each other kind.
LAST_OF_A_KIND = {mistake.caught_by: name for name, mistake in MISTAKES.items()}.values()
QUICK = [name for name, mistake in MISTAKES.items() if mistake.caught_by == "check" or name in LAST_OF_A_KIND]


@pytest.mark.parametrize("name", MISTAKES if FULL else QUICK)
def test_validate_catches_the_mistake_and_points_to_its_rule(name, tmp_path, monkeypatch):
    mistake = MISTAKES[name]
    rules, path, lines = mistake.planted(tmp_path)
    monkeypatch.chdir(tmp_path)
    options = []
    if not FULL:
        monkeypatch.setattr("shogun_rules.validation.playtest.shrinking.SHRINKING_WORK", 0)
        if mistake.caught_by not in ("leak", "order"):  # The checks that find those are the costly ones.
            monkeypatch.setattr(Sampler, "is_due", lambda *arguments: False)
        options = [
            "--engine=python",
            "--max-rounds=40",
            *["--games", "1"] * (mistake.caught_by in ("scenario", "changed")),
        ]

    # A house rule may mean to change its base's scenarios, so that alone fails only under --strict.
    only_changes = mistake.caught_by == "changed"

    done = CliRunner().invoke(
        main, ["validate", str(rules), "--json", *options, *["--strict"] * only_changes]
    )

    report = json.loads(done.stdout)
    assert (done.exit_code, report["ok"]) == (1, only_changes)
    cited = [(Path(place["path"]).resolve(), place["line"]) for place in citations(report, mistake.caught_by)]
    assert any(file == path.resolve() and line in lines for file, line in cited), cited
