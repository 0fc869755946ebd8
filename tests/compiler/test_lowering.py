"""Nothing in the typed or the lowered form is passed over in silence."""

import pytest
from attrs import define

from shogun_rules.checker import typed
from shogun_rules.checker.check import check
from shogun_rules.compiler import ir
from shogun_rules.compiler.lowering.declarations import lower
from shogun_rules.compiler.python.statements import python_code
from shogun_rules.overlay.layering import overlay
from support.games import bundle_of


@define(eq=False)
class Novel(typed.Statement):
    pass


@define(eq=False)
class Unheard(ir.Statement):
    pass


def checked():
    return check(overlay(bundle_of("phase play\n  end done")))


def test_a_statement_with_no_lowering_is_named():
    rules = checked()
    rules.main.body = (Novel(rules.main.at), *rules.main.body)

    with pytest.raises(NotImplementedError, match="Novel has no lowering"):
        lower(rules)


def test_a_lowered_statement_with_no_python_is_named():
    module = lower(checked())
    module.statics.append(Unheard())

    with pytest.raises(NotImplementedError, match="Unheard has no Python"):
        python_code(module)
