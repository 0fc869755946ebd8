"""A small game, and short ways to lay variants over it without the disk."""

from textwrap import dedent

import pytest

from shogun_rules.errors import RulesError
from shogun_rules.overlay.layering import overlay
from shogun_rules.sources.bundle import Bundle, Layer
from shogun_rules.syntax import tree
from shogun_rules.syntax.naming import kind_of, name_of
from shogun_rules.syntax.printer import show
from shogun_rules.syntax.source import SourceFile
from shogun_rules.syntax.walk import steps

FAIR = """\
game fair "The fair"
players 2..4
setup prepare
round morning, evening

const goal = 60 "Points that win." assumed
private const secret = 1

table town(size: Int, port: Bool = false)
  ash    3
  birch  2  true  "A harbour."
  cedar  1  assumed

subset market of town where town.size > 1

graph road of town
  ash: birch, cedar
  birch: cedar

table guest(fame: Int assumed, home: town)

guest poet "Earns 1 more."
  fame 3, home ash
  adjust wage by +1 as poet_bonus
  rule recite(p: player)
    points[p] += 1
  option listen in turn "Listen"
    recite(p)
  its greet(p)
    points[p] += 2

guest smith
  fame 1, home birch
  adjust wage to it * 2

state
  points[player]: Int
  stock: bag of town = {ash: 2}
  spent: bag of town

pool tokens: stock, spent
invariant sane: round < 100

def wage(p: player) = 2
rule greet(who: guest, p: player)
  points[p] += 0

rule pay(p: player)
  points[p] += wage(p)

after pay as tip
  points[p] += 1

rule turn(p: player)
  p chooses "What now?"
    option work "Work"
      require awake: round > 0 "Too early."
      require poor: points[p] < 10
      pay(p)
    option rest
      recite(p)

before turn.rest
  require tired: round > 1

private rule gossip(p: player)
  p chooses
    option whisper

phase prepare
  draw 1 from stock to spent

phase morning
  for p in players
    if round > 1
      pay(p)
    turn(p)

phase evening
  for p in players
    p chooses there from town as visit
      require open: there.port

fixture opener = first(players)

scenario paid
  when pay(opener)
  expect points[opener] > 0

hint turn.work = 1
"""


def bundle_of(*variants, base=FAIR):
    """The variants are called a, b, c and so on. The text of each starts on line 2 of its file."""
    texts = {"fair": dedent(base)}
    for name, body in zip("abcdefgh", variants, strict=False):
        texts[name] = f"variant {name} of fair\n" + dedent(body).lstrip("\n")
    files = {name: SourceFile(f"{name}.rules", f"{name}.rules", text) for name, text in texts.items()}
    return Bundle(tuple(Layer(name, (file,)) for name, file in files.items()))


def laid(*variants, base=FAIR, **options):
    return overlay(bundle_of(*variants, base=base), **options)


def faults(*variants, base=FAIR):
    with pytest.raises(RulesError) as raised:
        laid(*variants, base=base)
    return [f"{fault.path}:{fault.line}: {fault.message}" for fault in raised.value.diagnostics]


def fault(*variants, base=FAIR):
    (only,) = faults(*variants, base=base)
    return only


def place_of(words, base=FAIR):
    return f"fair.rules:{base[: base.index(words)].count(chr(10)) + 1}"


def each(ruleset, kind):
    return [node for node in ruleset.declarations if kind_of(node) == kind]


def names(ruleset, kind):
    return [name_of(node) for node in each(ruleset, kind)]


def one(ruleset, kind, name=""):
    (only,) = (node for node in each(ruleset, kind) if name_of(node) == name)
    return only


def cells(ruleset, table):
    rows = one(ruleset, "table", table).rows
    return {row.name.text: {cell.column.text: show(cell.value) for cell in row.cells} for row in rows}


def inside(node, kind):
    """The names of a declaration's options, requires or calls."""
    found = (step for step in steps(node) if isinstance(step, kind))
    return [(step.call if kind is tree.Run else step).name.text for step in found]


def links(ruleset):
    return [
        f"{line.start.text}-{end.text}" for line in one(ruleset, "graph", "road").links for end in line.ends
    ]


def phases(ruleset, part="round"):
    return [name.text for name in one(ruleset, part).phases]
