"""How far the verdicts of `validate` and `compare` can be trusted. Exits with 1 if a target is missed.

`edits/` holds model-written, model-labelled house rules. The first line of each names the kind of concern
that it deserves, or says `break` or `sound`.
"""

import argparse
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import shogun_rules as sr
from shogun_rules.lab import compare
from shogun_rules.validation import validate

EDITS = Path(__file__).parent / "edits"
IDLE_DIE = "variant idle_die of hearts\n\nbefore deal\n  pick die from 1..6\n"
"""It changes every deal, and nothing about the game."""
RUNS = 200


def findings(path: Path) -> set[str]:
    """`break`, and the kind of each concern that points into the file."""
    result = validate(path)
    if not result.check.report.ok:
        sys.exit(f"{path} does not load.")
    kinds = {concern.kind for concern in result.concerns if concern.source.startswith(f"{path.name}:")}
    found = kinds if result.ok else {"break", *kinds}
    print(f"{path.name:36} {label_of(path):16} {', '.join(sorted(found)) or '-'}", flush=True)
    return found


def label_of(path: Path) -> str:
    return path.read_text(encoding="utf-8").removeprefix("# ").partition(":")[0]


def mistakes() -> bool:
    caught = [label_of(path) in findings(path) for path in sorted(EDITS.glob("mistakes/*.rules"))]
    print(f"Caught, as the kind that was meant: {sum(caught)} of {len(caught)}")
    return sum(caught) >= 0.8 * len(caught)


def sound() -> bool:
    found = [findings(path) for path in sorted(EDITS.glob("sound/*.rules"))]
    blocked, doubted = (
        sum("break" in kinds for kinds in found),
        sum(bool(kinds - {"break"}) for kinds in found),
    )
    print(f"Of {len(found)} sound rules, blocked: {blocked}; with a concern: {doubted}")
    return not blocked and doubted <= 0.1 * len(found)


def false_alarms() -> bool:
    with TemporaryDirectory() as folder:
        (path := Path(folder) / "idle_die.rules").write_text(IDLE_DIE, encoding="utf-8")
        base, variant = sr.load("hearts"), sr.load("hearts", [path])
    alarms = sum(bool(compare(base, variant, games=200, seed=n, engine="native").real) for n in range(RUNS))
    print(f"Comparisons with a real verdict, of an edit that changes nothing: {alarms} of {RUNS}")
    return alarms <= RUNS / 20


def main() -> None:
    parts = {part.__name__: part for part in (mistakes, sound, false_alarms)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts)
    only = parser.parse_args().only
    met = [part() for name, part in parts.items() if only in (None, name)]
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
