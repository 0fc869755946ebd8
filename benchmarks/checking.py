"""How long `check` takes, and how that grows with the size of the rules."""

import argparse
import os
import resource
import statistics
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from attrs import evolve
from rich.console import Console
from rich.table import Table

from shogun_rules.overlay.layering import overlay
from shogun_rules.sources.finding import gather
from shogun_rules.syntax import tree
from shogun_rules.syntax.naming import name_of
from shogun_rules.syntax.parser import parse
from shogun_rules.syntax.printer import show
from shogun_rules.syntax.walk import rewrite, walk

# The CPU time of checking alone: the library and its grammar are loaded first, on a small game.
CHECK_ALONE = """
import sys, time
from shogun_rules.sources.finding import gather
from shogun_rules.validation.checking import diagnose
diagnose(gather("tic_tac_toe"))
start = time.process_time()
assert not diagnose(gather(sys.argv[1]))
print(time.process_time() - start)
"""


def write_copies(game: str, copies: int, folder: Path) -> int:
    """One game that holds all of another's rules so many times over, each under new names. Gives its size."""
    bundle = gather(game)
    ruleset = overlay(bundle)
    nodes = [node for file in bundle.files.values() for node in parse(file)]
    (players,) = ruleset.all(tree.Players)
    seats = [table for table in ruleset.all(tree.Table) if table.name == players.table]
    named = [node for node in ruleset.declarations if not isinstance(node, tree.Hint)]
    names = {name_of(part) for node in named for part in walk(node) if isinstance(part, tree.Declaration)}
    names -= {part.text for node in seats for part in walk(node) if isinstance(part, tree.Name)}
    names -= {"round", "setup", "title"}

    def renamed(node: tree.Node, suffix: str) -> tree.Node:
        match node:
            case tree.Name() if node.text in names:
                return evolve(node, text=node.text + suffix)
            case tree.Property():
                return evolve(node, name=evolve(node.name, text=node.name.text.removesuffix(suffix)))
            case tree.Show():
                return evolve(node, shape=evolve(node.shape, text=node.shape.text.removesuffix(suffix)))
        return node

    once = (tree.GameHeader, tree.Include, tree.Players, tree.Score, tree.Goal, tree.Schedule)
    repeated = [
        node
        for node in nodes
        if not isinstance(node, once) and name_of(node) not in ("standing", *map(name_of, seats))
    ]
    head = [f"game {game}", *map(show, [players, *seats]), 'include "copies"']
    for schedule in ruleset.all(tree.Schedule):
        phases = [f"{phase.text}_{n}" for n in range(copies) for phase in schedule.phases]
        head.append(f"{schedule.part} {', '.join(phases)}")
    (folder / "copies").mkdir(parents=True)
    (folder / "game.rules").write_text("\n".join(head), "utf-8")
    for n in range(copies):
        texts = (show(rewrite(node, lambda part, n=n: renamed(part, f"_{n}"))) for node in repeated)
        (folder / "copies" / f"{n}.rules").write_text("\n".join(texts), "utf-8")
    return sum(path.stat().st_size for path in folder.rglob("*.rules"))


def run(arguments: list[str], cache: Path | str, scratch: Path) -> tuple[float, str]:
    """The CPU seconds of a new process, and what it prints. It has bytecode, as after `pip install`."""
    environment = os.environ | {
        "SHOGUN_RULES_CACHE": str(cache),
        "PYTHONPYCACHEPREFIX": str(scratch / "bytecode"),
        "PYTHONDONTWRITEBYTECODE": "",
    }
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    printed = subprocess.check_output([sys.executable, *arguments], env=environment, text=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, printed


def measure(scratch: Path, turn: int) -> dict[str, float]:
    cache, variant = scratch / f"cache {turn}", scratch / "mine.rules"
    variant.write_text(f"variant mine of senji\nset winning_honour = {40 + turn}")
    check = ["-m", "shogun_rules", "check"]
    return {
        "check senji, empty cache": run([*check, "senji"], cache, scratch)[0],
        "check senji, again": run([*check, "senji"], cache, scratch)[0],
        "check of an edited variant": run([*check, str(variant)], cache, scratch)[0],
        "checking alone, 1 copy": float(run(["-c", CHECK_ALONE, str(scratch / "1")], "", scratch)[1]),
        "checking alone, 10 copies": float(run(["-c", CHECK_ALONE, str(scratch / "10")], "", scratch)[1]),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turns", type=int, default=5)
    turns = parser.parse_args().turns
    with TemporaryDirectory() as folder:
        scratch = Path(folder)
        sizes = [write_copies("senji", copies, scratch / str(copies)) for copies in (1, 10)]
        run(["-m", "shogun_rules", "check", "senji"], "", scratch)  # Writes the bytecode.
        results = [measure(scratch, turn) for turn in range(turns)]
    table = Table("CPU seconds", "median", "least", "most")
    for name in results[0]:
        times = [result[name] for result in results]
        table.add_row(name, *(f"{pick(times):.2f}" for pick in (statistics.median, min, max)))
    ratio = statistics.median(r["checking alone, 10 copies"] / r["checking alone, 1 copy"] for r in results)
    Console().print(table, f"{sizes[1]:,} bytes against {sizes[0]:,} take {ratio:.1f} times as long.")


if __name__ == "__main__":
    main()
