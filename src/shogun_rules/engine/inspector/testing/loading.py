"""The faults that show when checked rules are loaded."""

from __future__ import annotations

from attrs import evolve

from shogun_rules.checker.typed import TypedRuleset
from shogun_rules.compiler.compiling import compile_rules
from shogun_rules.engine.game import Rules
from shogun_rules.errors import Diagnostic, RulesError
from shogun_rules.sources.bundle import Bundle


def faults_by_player_count(bundle: Bundle, typed: TypedRuleset) -> dict[int, tuple[Diagnostic, ...]]:
    """The faults in constants, subsets, start values and descriptions, at each player count.

    Raises `RulesError` if these do not compile.
    """
    program = compile_rules(_without_rules(typed))
    faults = dict.fromkeys(program.player_counts, tuple[Diagnostic, ...]())
    for count in program.player_counts:
        try:
            _ = Rules(bundle, program._replace(player_counts=range(count, count + 1))).descriptions
        except RulesError as error:
            faults[count] = tuple(error.diagnostics)
    return faults


def _without_rules(typed: TypedRuleset) -> TypedRuleset:
    """Only what is worked out before play can still have a fault, and the rules take longest to compile."""
    main = evolve(typed.main, body=())
    defs = [function for function in typed.functions if function.kind == "def"]
    return evolve(typed, main=main, functions=[*defs, main], scenarios=[])
