"""However a shipped rule file is damaged, it checks and starts, or gets located faults."""

import re
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from shogun_rules.engine.game import from_bundle
from shogun_rules.errors import RulesError
from shogun_rules.overlay.layering import overlay
from shogun_rules.sources.bundle import Bundle
from shogun_rules.sources.catalogue import shipped
from shogun_rules.sources.finding import gather
from shogun_rules.validation.assumptions import assumptions
from shogun_rules.validation.checking import diagnose
from shogun_rules.validation.diff import diff
from support.settings import budget

WORD = re.compile(r'\w+|"[^"\n]*"|[^\w\s]')
ODD_WORDS = [
    "none",
    "all",
    "it",
    "{}",
    "[]",
    "0",
    "-1",
    "999999999999999",
    '"x"',
    "round",
    "players",
    "Int",
    "?",
    "",
]


def mutated(text, rng):
    """Most of these still parse, so that the later passes get their share."""
    lines, words = text.split("\n"), list(WORD.finditer(text))
    one, other = rng.randrange(len(lines)), rng.randrange(len(lines))
    match rng.choice(["word"] * 6 + ["odd word"] * 3 + ["drop", "copy", "indent", "cut", "character"]):
        case "word" | "odd word" as kind if words:
            old = rng.choice(words)
            alike = [word[0] for word in words if word[0][0].isalnum() == old[0][0].isalnum()]
            return (
                text[: old.start()] + rng.choice(alike if kind == "word" else ODD_WORDS) + text[old.end() :]
            )
        case "drop":
            del lines[one]
        case "copy":
            lines.insert(one, re.match(" *", lines[one])[0] + lines[other].lstrip())
        case "indent":
            lines[one] = " " * rng.randrange(8) + lines[one].lstrip()
        case "cut":
            return text[: rng.randrange(len(text) + 1)]
        case _:
            lines[one] += chr(rng.randrange(0x3000))
    return "\n".join(lines)


def survives(original, rng):
    victim = rng.choice([file for layer in original.layers[-1:] for file in layer.files])
    damaged = victim._replace(text=mutated(victim.text, rng))
    bundle = Bundle(
        tuple(
            layer._replace(files=tuple(damaged if file is victim else file for file in layer.files))
            for layer in original.layers
        )
    )
    found = diagnose(bundle)
    lengths = {file.path: file.text.count("\n") + 1 for file in bundle.files.values()}
    assert all(1 <= fault.line <= lengths[fault.path] and fault.column >= 1 for fault in found)
    if all(fault.severity == "warning" for fault in found):
        rules = from_bundle(bundle)
        with suppress(RulesError):
            game = rules.new_game(rules.players[0], seed=1)
            for _ in range(50):
                if actions := game.to_act and game.actions(game.to_act[0]):
                    game.apply(game.to_act[0], rng.choice(actions))
    with suppress(RulesError):
        ruleset = overlay(bundle)
        assert all(map(str, [*diff(overlay(original), ruleset), *assumptions(ruleset)]))


@pytest.mark.parametrize("game", shipped(), ids=lambda game: game.name)
def test_a_damaged_game_or_variant_never_crashes(game):
    @settings(max_examples=budget(15, 1000) if game.example else budget(3, 200))
    @given(st.randoms(use_true_random=True))
    def run(rng):
        variant = rng.choice([None] * (len(game.variants) + 1) + list(game.variants))
        survives(gather(game.name, [variant.name] if variant else []), rng)

    run()
