"""Runs the examples in the README and the manual. Each page runs from top to bottom in an empty folder.

- A block with `title="NAME"` is saved as that file. A `rules` block that is a game or variant must check.
- Other `python` blocks run, and share their names. A `pycon` block is a doctest with the same names.
- In a `console` block each `$ command` runs, and must print the lines below it in order. `...` stands for
  any text.
- A comment on the line above a block changes this: `<!-- fails -->` expects exit status 1, and
  `<!-- slow -->` leaves the block to `make test-full`.
"""

import doctest
import os
import re
import subprocess
import sys
from pathlib import Path
from textwrap import dedent

import pytest

from shogun_rules.sources.finding import gather
from shogun_rules.validation.checking import diagnose
from support.settings import FULL, program

ROOT = Path(__file__).parent.parent
BLOCK = re.compile(
    r'(?:<!-- (?P<marks>[a-z, ]+) -->\n)?^(?P<indent> *)```(?P<kind>\w+)(?: title="(?P<title>[^"]+)")?\n'
    r"(?P<body>.*?)^(?P=indent)```$",
    re.MULTILINE | re.DOTALL,
)
RUNNABLE = ("python", "pycon", "rules", "console")


def blocks(page):
    return [
        b for b in BLOCK.finditer(page.read_text(encoding="utf-8")) if b["kind"] in RUNNABLE or b["title"]
    ]


PAGES = [page for page in [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))] if blocks(page)]


def run_session(text, status):
    environment = os.environ | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "COLUMNS": "110",
    }
    for session in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]:
        command, *expected = session.splitlines()
        if command.startswith("node "):
            program("node")
        done = subprocess.run(
            command, shell=True, env=environment, input="", encoding="utf-8", capture_output=True, check=False
        )
        printed = done.stdout + done.stderr
        assert done.returncode == status, f"{command}\n{printed}"
        lines = (" ".join(line.split()) for line in printed.splitlines())
        for line in filter(str.strip, expected):
            pattern = ".*".join(map(re.escape, " ".join(line.split()).split("...")))
            if line.strip() != "...":
                assert any(re.fullmatch(pattern, real) for real in lines), f"{command}\n{line}\n\n{printed}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    names = {"__name__": "__main__"}
    for block in blocks(page):
        kind, body, marks = block["kind"], dedent(block["body"]), block["marks"] or ""
        if "slow" in marks and not FULL:
            continue
        if block["title"] or kind == "rules":
            path = Path(block["title"] or "example.rules")
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(body, encoding="utf-8")
            if (
                kind == "rules"
                and "fails" not in marks
                and re.search(r"^(game|variant) ", body, re.MULTILINE)
            ):
                assert [str(d) for d in diagnose(gather(path, (), ())) if d.severity == "error"] == []
        elif kind == "python":
            exec(compile(body, str(page), "exec"), names)
        elif kind == "pycon":
            test = doctest.DocTestParser().get_doctest(body, names, page.name, str(page), 0)
            flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
            assert doctest.DocTestRunner(optionflags=flags).run(test, clear_globs=False).failed == 0
            names.update(test.globs)
        else:
            run_session(body, 1 if "fails" in marks else 0)
