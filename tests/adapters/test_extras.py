import importlib
import sys

import pytest


@pytest.mark.parametrize(
    ("adapter", "missing"),
    [("pettingzoo", "pettingzoo"), ("pettingzoo", "numpy"), ("openspiel", "pyspiel"), ("openspiel", "numpy")],
)
def test_a_missing_extra_says_how_to_install_it(monkeypatch, adapter, missing):
    monkeypatch.delitem(sys.modules, f"shogun_rules.adapters.{adapter}", raising=False)
    monkeypatch.setitem(sys.modules, missing, None)
    with pytest.raises(ImportError, match=rf'needs {missing}.*pip install "\.\[{adapter}\]"'):
        importlib.import_module(f"shogun_rules.adapters.{adapter}")
