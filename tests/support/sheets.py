"""A small game with every type of cell, and its sheets to edit."""

import csv
from functools import cache

import shogun_rules as sr
from shogun_rules.engine.api import from_bundle, inspect
from shogun_rules.overlay.layering import overlay
from shogun_rules.sheets import import_sheets
from shogun_rules.sources.bundle import Bundle, Layer
from shogun_rules.syntax.source import SourceFile
from shogun_rules.validation.assumptions import assumptions

MARKET = """\
game market "Market day"
players 2
round go

const goal = 10 "The coins that win." assumed
const minutes = 2
const seconds = minutes * 60
const fee: bag of good = {fish: 2}
private const weight = 3

table good(price: Int assumed, rare: Bool = false) "What is sold."
  fish  2
  salt  3  true  "Kept dry."

table town(title: Text, sells: good?, stock: bag of good, tolls: list of Int, size: Int = 1) assumed
  ash    "Ash Vale"  fish  {fish: 2, salt}  [3, 1]  4
  birch  "Bjørk"     none  {}               []
  cedar  "Cedar"     salt  {salt}           [-2]

graph road of town "The roads." assumed
  ash: birch
  birch: cedar

phase go
  assumed "Nobody haggles."
  p1 chooses x from 1..fish.price
  end over
"""


@cache
def rules_of(text, *variants):
    layers = [
        Layer(t.split()[1], (SourceFile(f"{n}.rules", f"{n}.rules", t),))
        for n, t in enumerate([text, *variants])
    ]
    return from_bundle(Bundle(tuple(layers)))


def read(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def write(path, rows, header=None):
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, header or rows[0])
        writer.writeheader()
        writer.writerows(rows)


def imported(folder, rules=None, encoding=None, **sheets):
    """Import these files, each given as text or bytes."""
    for name, content in sheets.items():
        (folder / f"{name}.csv").write_bytes(content.encode() if isinstance(content, str) else content)
    return import_sheets(rules or rules_of(MARKET), folder, encoding=encoding)


def changes(result):
    """The variant's lines after its heading."""
    return [line for line in result.text.splitlines()[2:] if line]


def still_assumed(rules: sr.Rules):
    return {found.subject for found in assumptions(overlay(inspect(rules).bundle))}
