"""What running the examples cannot show: that the reference is whole."""

import re
from pathlib import Path

import shogun_rules as sr
from shogun_rules import table
from shogun_rules.adapters.protocol.session import METHODS
from support.protocol import SCHEMA

ROOT = Path(__file__).parent.parent


def page(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def names_in_code(name):
    prose = re.sub(r"^```.*?^```$", "", page(name), flags=re.MULTILINE | re.DOTALL)
    return {word for span in re.findall(r"`([^`]+)`", prose) for word in re.findall(r"\w+", span)}


def test_the_reference_has_every_public_name():
    classes = [
        sr.Rules,
        sr.Game,
        sr.Prompt,
        sr.Option,
        sr.Action,
        sr.Event,
        sr.Result,
        sr.Refusal,
        sr.Diagnostic,
        sr.Unavailable,
        table.Table,
        table.Seat,
        table.BotTurn,
    ]
    members = {name for class_ in classes for name in dir(class_) if not name.startswith("_")}
    assert {*sr.__all__, *table.__all__, *members} - names_in_code("reference/library.md") == set()


def test_the_protocols_page_has_every_method_and_error():
    kinds = SCHEMA["$defs"]["error"]["properties"]["kind"]["examples"]
    assert {*METHODS, *kinds} - names_in_code("reference/protocol.md") == set()
