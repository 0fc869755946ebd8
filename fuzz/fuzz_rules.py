"""Fuzzes the parser, the overlay, the checker and the compiler: any text loads or raises `RulesError`.

    pip install ".[fuzz]"
    python fuzz/fuzz_rules.py FOLDER -max_total_time=300

FOLDER keeps the corpus and one input for each kind of crash. Further options go to libFuzzer.
An input is a game, and then any variants, each after a line `#---`.
"""

import os
import random
import re
import sys
import traceback
from collections import Counter
from pathlib import Path

import atheris
from mutator import mutated

os.environ["SHOGUN_RULES_CACHE"] = ""
ROOT = Path(__file__).parent.parent
sys.path.append(str(ROOT / "tests"))

# Tracing the parser's inner loops would cost much time, and says little about an input.
with atheris.instrument_imports(
    include=["shogun_rules"],
    exclude=[f"shogun_rules.syntax.{name}" for name in ("automaton", "line", "walk", "tree")],
):
    from shogun_rules.checker.check import check
    from shogun_rules.engine.game import from_bundle
    from shogun_rules.errors import RulesError
    from shogun_rules.overlay.layering import overlay
    from shogun_rules.sources.bundle import Bundle, Layer
    from shogun_rules.syntax.source import SourceFile


NEXT_LAYER = "\n#---\n"
LONGEST = 8000
reached: Counter[str] = Counter()


def seeds() -> list[str]:
    """The examples with their variants, the manual's games, and the tests' small games."""
    from support.checking import FARM
    from support.layers import FAIR

    examples = ROOT / "rulesets" / "examples"
    texts = [path.read_text(encoding="utf-8") for path in sorted(examples.rglob("*.rules"))]
    for page in sorted((ROOT / "docs").rglob("*.md")):
        texts += re.findall(r"```rules\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)
    texts = [re.sub(r"^ *#.*\n", "", text, flags=re.MULTILINE) for text in (*texts, FARM, FAIR)]
    games = {found[1]: text for text in texts if (found := re.match(r"\s*game (\w+)", text))}
    variants = [
        games[found[1]] + NEXT_LAYER + text
        for text in texts
        if (found := re.match(r"\s*variant \w+ of (\w+)", text)) and found[1] in games
    ]
    own = (Path(__file__).parent / "seed.rules").read_text(encoding="utf-8")
    return [
        text
        for text in (own, *(text for text in texts if text.lstrip().startswith("game ")), *variants)
        if len(text) < LONGEST
    ]


def load(text: str) -> None:
    files = [SourceFile(f"{n}.rules", f"{n}.rules", part) for n, part in enumerate(text.split(NEXT_LAYER))]
    bundle = Bundle(tuple(Layer(f"layer{n}", (file,)) for n, file in enumerate(files)))
    reached["run"] += 1
    bundle.warnings()
    ruleset = overlay(bundle)
    reached["merged"] += 1
    check(ruleset, scenarios=True)
    reached["checked"] += 1
    from_bundle(bundle)
    reached["loaded"] += 1


def main() -> None:
    folder = Path(sys.argv[1])
    (folder / "corpus").mkdir(parents=True, exist_ok=True)
    texts = seeds()
    load(texts[0])  # Builds the parser, which would take the first input over its time limit.
    for number, text in enumerate(texts):
        (folder / "corpus" / f"seed{number}").write_text(text, encoding="utf-8")
    lines = [line for text in texts for line in text.splitlines() if line.strip()]

    def mutate(data: bytes, size: int, seed: int) -> bytes:
        luck = random.Random(seed)
        if luck.random() < 0.05:
            return atheris.Mutate(data, size)
        # Most of the corpus has errors, which hide the later passes, so often start afresh.
        text = luck.choice((texts[0], texts[0], luck.choice(texts), data.decode(errors="replace")))
        return mutated(text, lines, luck).encode()[:size]

    def run(data: bytes) -> None:
        try:
            load(data.decode(errors="replace"))
        except RulesError as error:
            assert all(found.line >= 1 and found.column >= 1 for found in error.diagnostics)
        except Exception as error:
            # Go on, so that one run finds every kind of crash.
            frame = traceback.extract_tb(error.__traceback__)[-1]
            crash = folder / f"{type(error).__name__}-{Path(frame.filename).stem}-{frame.lineno}.rules"
            if not crash.exists():
                crash.write_bytes(data)
                print(f"CRASH {crash}\n{traceback.format_exc(limit=-4)}", file=sys.stderr)
        if reached["run"] % 500 == 0:
            print(dict(reached), file=sys.stderr)

    options = [f"-max_len={LONGEST}", "-timeout=10", "-rss_limit_mb=1000", f"-artifact_prefix={folder}/"]
    atheris.Setup([sys.argv[0], *options, *sys.argv[2:], str(folder / "corpus")], run, custom_mutator=mutate)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
