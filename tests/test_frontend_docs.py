"""What running the examples cannot show: that the guide's page works, and that the reference is whole."""

import importlib
import os
import re
import subprocess
import sys
from pathlib import Path
from threading import Thread

import pytest
from playwright.sync_api import expect

import shogun_rules as sr
from shogun_rules.adapters.protocol.session import METHODS
from support.browser import chromium  # noqa: F401
from support.protocol import SCHEMA
from support.settings import FULL

ROOT = Path(__file__).parent.parent


def page(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def names_in_code(name):
    prose = re.sub(r"^```.*?^```$", "", page(name), flags=re.MULTILINE | re.DOTALL)
    return {word for span in re.findall(r"`([^`]+)`", prose) for word in re.findall(r"\w+", span)}


@pytest.fixture
def example(tmp_path, monkeypatch):
    files = re.findall(
        r'^```\w+ title="(.+?)"\n(.*?)^```$', page("guides/frontend.md"), re.MULTILINE | re.DOTALL
    )
    for name, text in files:
        (tmp_path / name).write_text(text, encoding="utf-8")
    monkeypatch.syspath_prepend(tmp_path)
    for module in ("table", "server"):  # The manual's own run may have imported them from another folder.
        monkeypatch.delitem(sys.modules, module, raising=False)
    yield tmp_path
    for module in ("table", "server"):
        sys.modules.pop(module, None)


def test_two_people_play_the_guides_table_in_a_browser(example, chromium):  # noqa: F811
    module = importlib.import_module("server")
    table = module.Table(sr.load("kuhn_poker").new_game(2, seed=1), example / "table.json")
    server, links = module.host(table, 0)
    Thread(target=server.serve_forever, daemon=True).start()
    with server, chromium.new_context() as context:
        try:
            first, second = context.new_page(), context.new_page()
            first.goto(links["p1"])
            second.goto(links["p2"])
            first.get_by_role("button", name="Bet 1 chip").click()
            expect(second.locator("#log")).to_contain_text("p1 bets.", timeout=30_000)
            first.get_by_role("button", name="Undo").click()
            first.get_by_role("button", name="Check").click()
            expect(second.locator("#log")).to_contain_text("p1 checks.", timeout=30_000)
            assert "p1 bets." not in second.inner_text("#log")
            assert table.game.view("p1")["state"]["hand"]["p1"] not in second.content()
            second.get_by_role("button", name="Check").click()
            expect(first.locator("#question")).to_contain_text("takes the pot", timeout=30_000)
        finally:
            server.shutdown()


@pytest.mark.skipif(not FULL, reason="mypy takes long; make test-full runs it")
def test_the_guides_program_passes_strict_type_checks(example):
    pytest.importorskip("mypy")
    command = [sys.executable, "-m", "mypy", "--strict", "--follow-imports=silent", "table.py", "server.py"]
    environment = os.environ | {"MYPYPATH": str(ROOT / "src")}
    done = subprocess.run(command, cwd=example, env=environment, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout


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
    ]
    members = {name for class_ in classes for name in dir(class_) if not name.startswith("_")}
    assert {*sr.__all__, *members} - names_in_code("reference/library.md") == set()


def test_the_protocols_page_has_every_method_and_error():
    kinds = SCHEMA["$defs"]["error"]["properties"]["kind"]["examples"]
    assert {*METHODS, *kinds} - names_in_code("reference/protocol.md") == set()
