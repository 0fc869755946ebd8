"""Short ways to parse a piece of rule text."""

from textwrap import dedent, indent

import pytest

from shogun_rules.errors import RulesError
from shogun_rules.syntax.parser import parse
from shogun_rules.syntax.source import SourceFile


def declarations(text):
    return parse(SourceFile("game.rules", "game.rules", text))


def declaration(text):
    (only,) = declarations(dedent(text))
    return only


def in_rule(text):
    return "rule r\n" + indent(dedent(text), "  ")


def statements(text):
    return declaration(in_rule(text)).body


def expression(text):
    return declaration(f"const c = {text}").value


def faults(text):
    with pytest.raises(RulesError) as caught:
        declarations(text)
    return caught.value.diagnostics
