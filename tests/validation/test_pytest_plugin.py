"""`pytest --rules`, run as its users run it."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

GAME = """\
game race
players 2
round run
const stride = 2
state position[player]: Int
phase run
  p1 chooses n from 1..2
  position[p1] += stride
  end home
scenario a_stride
  when
    run()
    p1 plays n(1)
  expect position[p1] == 2
"""
VARIANT = "variant long of race\nset stride = 3\nscenario long_stride\n  expect stride == 3\n"


@pytest.fixture
def run(tmp_path):
    (tmp_path / "race.rules").write_text(GAME)
    environment = os.environ | {
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
        "PYTEST_ADDOPTS": "",  # The outer run's options may need plug-ins that are not loaded here.
        "PYTHONPATH": str(Path(__file__).parents[2] / "src"),
    }

    def run(variant, *options):
        (tmp_path / "long.rules").write_text(variant)
        command = [
            sys.executable,
            "-m",
            "pytest",
            "-p",
            "pytest_shogun_rules",
            "-v",
            "--rules-path=.",
            *options,
        ]
        return subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=False
        )

    return run


def test_each_scenario_and_the_validation_is_a_test(run):
    done = run(VARIANT, "--rules", "long.rules", "--rules-games", "1")

    assert done.returncode == 0, done.stdout
    for outcome in ("scenario[a_stride] XFAIL", "scenario[long_stride] PASSED", "validation PASSED"):
        assert f"long.rules::{outcome}" in done.stdout


def test_a_failure_names_its_line_and_strict_fails_a_changed_scenario(run):
    done = run(
        VARIANT.replace("== 3", "== 4"), "--rules", "long.rules", "--rules-games", "1", "--rules-strict"
    )

    assert "3 failed" in done.stdout and "long.rules:4:10: error: expected stride == 4" in done.stdout


def test_rules_that_do_not_load_are_a_located_collection_error(run):
    done = run("variant long of race\nset strid = 3\n", "--rules", "long.rules")

    assert done.returncode == 2 and "long.rules:2:" in done.stdout and "Traceback" not in done.stdout


def test_without_the_option_the_engine_is_not_imported(run, tmp_path):
    (tmp_path / "test_it.py").write_text(
        "import sys\ndef test_it(): assert 'shogun_rules' not in sys.modules"
    )

    assert "1 passed" in run(VARIANT).stdout
