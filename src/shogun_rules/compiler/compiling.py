"""From a typed ruleset, or from its text, to a program."""

from __future__ import annotations

from shogun_rules.cache import collector_paused
from shogun_rules.checker import typed
from shogun_rules.compiler.lowering.declarations import lower
from shogun_rules.compiler.lowering.unit import Probing
from shogun_rules.compiler.program import Program
from shogun_rules.compiler.python.statements import TooDeep, python_code
from shogun_rules.errors import RulesError


@collector_paused()
def compile_rules(rules: typed.TypedRuleset, probing: Probing = Probing.NONE) -> Program:
    module = lower(rules, probing)
    try:
        return module.program._replace(code=python_code(module))
    except TooDeep as error:
        at = module.program.lines[error.line].at
        raise RulesError(
            [rules.ruleset.bundle.diagnostic(at, "this is nested too deeply; split it up")]
        ) from None
