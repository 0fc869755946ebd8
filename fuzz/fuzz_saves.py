"""Fuzzes the save reader: any text opens or raises one of our errors, and what opens can be played on.

    pip install ".[fuzz]"
    python fuzz/fuzz_saves.py FOLDER -max_total_time=300

FOLDER keeps one input for each kind of crash. Further options go to libFuzzer.
An input is some edits to a save kept by the tests. The checksum is made again, or no edit would get past it.
"""

import json
import sys
import traceback
from collections import Counter
from pathlib import Path
from typing import Any

import atheris
from attrs import evolve

with atheris.instrument_imports(include=["shogun_rules.engine.saves"]):
    from shogun_rules.engine.saves import format as save_format
    from shogun_rules.engine.saves import recordings

import shogun_rules as sr

KEPT = Path(__file__).parent.parent / "tests" / "engine" / "saves"
ODD_VALUES = (None, True, 0, 1, -1, 7, 2**70, 0.5, "", "p1", "\ud800", [], {}, [None], [[]], {"": 0})


def places(holder: Any) -> list[tuple[Any, Any]]:
    """Each object or array within, with one of its keys. The rules have a fuzzer of their own."""
    keys = (
        holder
        if isinstance(holder, dict)
        else range(min(len(holder), 30))
        if isinstance(holder, list)
        else ()
    )
    return [place for key in keys if key != "sources" for place in ((holder, key), *places(holder[key]))]


def edited(texts: list[str], data: bytes) -> str:
    choices = atheris.FuzzedDataProvider(data)
    save = json.loads(choices.PickValueInList(texts))
    for _ in range(choices.ConsumeIntInRange(1, 3)):
        everywhere = places(save)
        holder, key = choices.PickValueInList(everywhere)
        other, other_key = choices.PickValueInList(everywhere)
        match choices.ConsumeIntInRange(0, 2):
            case 0:
                del holder[key]
            case 1:
                holder[key] = json.loads(json.dumps(choices.PickValueInList(list(ODD_VALUES))))
            case _:
                holder[key] = json.loads(json.dumps(other[other_key]))
    save.pop("checksum", None)
    return json.dumps(save | {"checksum": save_format._digest(save)})


def play_on(game: sr.Game) -> None:
    for player in (*game.players, None):
        game.view(player)
        game.events(player)
    for _ in range(10):
        if game.to_act:
            game.prompt(game.to_act[0])
            game.apply(game.to_act[0], game.actions(game.to_act[0])[0])
    game.dumps()


def main() -> None:
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    texts = [path.read_text(encoding="utf-8") for path in sorted(KEPT.glob("*.save.json"))]
    for text in texts:
        recordings.read(text)  # Compiles its rules, which would take the first input over its time limit.
    outcomes: Counter[str] = Counter()

    def run(data: bytes) -> None:
        text = edited(texts, data)
        try:
            # Anyone could make the state's digest again too, so it must not be what stops an edit.
            play_on(evolve(recordings.read(text), digest=None).played())
            outcomes["opened"] += 1
        except (sr.SaveError, sr.RulesError):
            outcomes["refused"] += 1
        except Exception as error:
            # Go on, so that one run finds every kind of crash.
            frame = traceback.extract_tb(error.__traceback__)[-1]
            crash = folder / f"{type(error).__name__}-{Path(frame.filename).stem}-{frame.lineno}.save.json"
            outcomes["crashed"] += 1
            if not crash.exists():
                crash.write_text(text, encoding="utf-8")
                print(f"CRASH {crash}\n{traceback.format_exc(limit=-4)}", file=sys.stderr)
        if outcomes.total() % 500 == 0:
            print(dict(outcomes), file=sys.stderr)

    options = ["-max_len=32", "-len_control=0", "-timeout=10", f"-artifact_prefix={folder}/"]
    atheris.Setup([sys.argv[0], *options, *sys.argv[2:]], run)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
