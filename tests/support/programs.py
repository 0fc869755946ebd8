"""Random rulesets that pass the checker, and between them use every statement and every operation."""

from hypothesis import strategies as st

HEAD = """
table card(worth: Int, title: Text, parts: bag of Int, next: card?)
  ace   1 "Ace"   {1}     two
  two   2 "Two"   {}      none
  three 3 "Three" {2, 2}  ace
  four  0 "Four"  {1, 3}  none
graph link of card
  ace: two, three
subset high of card where card.worth > 1
const rows = [[1, 2], [], [2]]
score points
state
  n: Int = 2
  flag: Bool
  maybe: Int?
  row: list of Int = [3, 1, 3]
  dice: bag of Int
  points[player]: Int             at least -20
  bid[player]: Int                seen by player
  luck: Int?                      seen by nobody
  deck: bag of card = {c: 4 for c in card}  seen by nobody, size seen by all, refilled from spent
  spent: bag of card
  hand[player]: bag of card       seen by player, seen by all when flag, size seen by all
  aces[player]: bag of card       seen by player, only if it == ace
  held[player]: card?             seen by [player, left_of(player)]
  leader: player = p1
  marks[card, player]: Int
pool cards: deck, spent, hand, aces, held
invariant modest: n < 50
def pure(k: Int): Int = count(i mod 2 == 0 for i in 1..k mod 90)
def pure_list(xs: list of Int): list of Int = [x + 1 for x in xs]
def total(p: player): Int = sum(c.worth for c in hand[p]) + n
def mean(p: player): Int
  if size(hand[p]) == 0 then return 0
  return total(p) / size(hand[p])
rule gain(p: player, amount: Int)
  points[p] += amount mod 3
rule descend(k: Int): Int
  if k <= 0 then return 0
  let below = descend(k - 1)
  return below + 1
rule consult(p: player): Int
  p chooses k from 0..2 as advise
  return k
phase aside
  n += 1
hint standing(p) = points[p] + size(hand[p])
hint play.lay = it.worth + total(leader) - size(hand[left_of(leader)])
phase play
  let a = 1
  let b = n
  draw 1 from deck to hand[leader]
"""
TAIL = '  leader = left_of(leader)\n  if round >= 3 then end done "Done at {n}: {row}."\n'

# In a form, <kind> stands for any expression of that kind. The first forms of each kind have none.
FORMS = {
    "int": (
        "a|b|n|0|1|2|-3|round|player_count|size(deck)|points[leader]",
        "(<int> + <int>)|(<int> - <int>)|(<int> * <int>)|(<int> / <int>)|(<int> mod 4)|(<int> mod <int>)"
        "|abs(<int>)|min(<int>, <int>)|max(<int>, <int>)|max(<int>, <int>, 1)|min(<ints>)|max(<ints>)"
        "|sum(<ints>)|size(<ints>)"
        "|size(<cards>)|(<cards>)[<card>]|(<ints>)[<int>]|(<card>).worth|pure(<int>)|total(<player>)"
        "|mean(<player>)|marks[<card>, <player>]|count(x > <int> for x in <ints>)|bid[<player>]"
        "|(if <bool> then <int> else <int>)|(<maybe> + 1)|size(<lists>)"
        "|sum(x * y for x in <ints>, y in 1..2)",
    ),
    "maybe": (
        "maybe|luck",
        "first(<ints>)|last(<ints>)|position(<int>, <ints>)|distance(link, <card>, <card>)"
        "|first(x for x in <ints> where x > <int>)|position(<ints>, <lists>)",
    ),
    "bool": (
        "flag|true|(a < b)",
        "(<int> < <int>)|(<int> <= <int>)|(<int> > <int>)|(<int> >= <int>)|(<int> == <int>)|(<int> != <int>)"
        "|(not <bool>)|(<bool> and <bool>)|(<bool> or <bool>)|(<int> in <ints>)|(<card> not in <cards>)"
        "|(<cards> contains <cards>)|(<ints> == <ints>)|(<cards> != <cards>)|(<maybe> == none)"
        "|(<ints> in <lists>)"
        "|any(x > <int> for x in <ints>)|all(c.worth > 0 for c in <cards>)|(<card> in high)"
        "|(<int> in [1, 2, 70])"
        '|(<text> == "Two")|(<lists> == rows)|(<text> in ["Ace", "Four"])',
    ),
    "card": (
        "ace|two|three|four",
        "(if <bool> then <card> else <card>)|first(<cards> + {four})|(<card>).next",
    ),
    "player": (
        "p1|p2|leader",
        "left_of(<player>)|right_of(<player>)|first(highest(p for p in players by points[p]))"
        "|last(clockwise(<player>))",
    ),
    "ints": (
        "row|[1, 2]|(0..3)",
        "[<int>, <int>]|(a mod 3..<int> mod 80)|(<ints> + <ints>)|(<ints> - <ints>)|distinct(<ints>)"
        "|reversed(<ints>)|take(<int>, <ints>)|sorted(x for x in <ints> by -x)|lowest(<ints>)"
        "|pure_list(<ints>)"
        "|highest(x for x in <ints> by x mod 2)|[c.worth for c in <cards> where c != <card>]|(row + dice)"
        "|sum([x, 1] for x in <ints>)|(row + [<maybe>])|(row + (<card>).parts)|(row + first(<lists>))",
    ),
    "lists": ("rows", "[<ints>, <ints>]|distinct(<lists>)|(<lists> - [<ints>])|[[x] for x in <ints>]"),
    "cards": (
        "spent|{ace, two, two}|hand[leader]",
        "hand[<player>]|{<card>}|{<card>: <int> mod 70}|{<card>: 2, <card>: 1}|(<cards> + <cards>)"
        "|(<cards> - <cards>)|(<cards> * 2)|{c: c.worth for c in <cards>}|(spent + link[<card>])"
        "|sum(hand[p] for p in players)|take(2, <cards>)",
    ),
    "text": ('"Two"', '(<card>).title|(if <bool> then "Ace" else <text>)'),
}
LINES = [
    "a = <int>",
    "b += <int>",
    "n = <int> mod 60",
    "flag = <bool>",
    "maybe = <maybe>",
    "row = take(9, <ints>)",
    "row += <int>",
    "row = [<maybe>, 1]",
    "row = [position(x, row) for x in <ints>]",
    "maybe = distance(link, <card>, <card>)",
    "points[<player>] -= <int> mod 9",
    "marks[<card>, <player>] += <int>",
    "leader = <player>",
    "gain(<player>, <int>)",
    "a = descend(<int> mod 30)",
    "b = consult(<player>)",
    "aside()",
    "move all from hand[<player>] to spent",
    "move all from held[<player>] to hand[<player>]",
    "move up to <cards> from hand[<player>] to hand[<player>]",
    "move up to ace from hand[<player>] to aces[<player>]",
    "move up to {<card>} from deck to held[<player>]",
    "move <card> from deck to spent",
    "move <cards> from deck to spent",
    "draw <int> mod 7 from deck to hand[<player>]",
    "draw 1 from deck to held[<player>]",
    "draw 1 from held[<player>] to spent",
    "roll <int> mod 4 of 1..6 into dice",
    "pick n from <ints>",
    "if true\n  roll 2 of [1, 3] into pair\n  n = sum(pair)",
    "pick luck from 1..3",
    'announce told "{one: <int>} {two: <cards>} {three: <lists>}"',
    'reveal told to [<player>, <player>] "{one: hand[p1]}"',
    'announce told to first(p for p in players where <bool>) "{words: <text>}"',
    'if a > 5 and "{a}" == <text> then n = 0',
    'if true\n  let words = "{a} {row}"\n  announce told "{words}"',
    "if <bool> and round > 1 then end early won by <player>",
    "if <bool> and a == 2 then return",
    "<player> chooses a from 0..2 as count",
    "<player> chooses b from distinct(x mod 5 for x in row + [1]) as number skip if forced",
    "<player> chooses flag from [true, false] as toggle",
    "<player> chooses bid[leader] from 0..3 where it != <int> as stake",
    "leader may choose c from hand[leader] as lay\nif c != none then move c from hand[leader] to spent",
    "together for p in players\n  p chooses bid[p] from 0..2 as seal\n  if bid[p] == 1"
    "\n    p chooses bid[p] from 3..4 as raise",
    "negotiate for p in players where p != <player> within 9 seconds\n  p chooses\n    option wait\n"
    "    option offer(c from hand[p], q from players where q != p)\n      move c from hand[p] to hand[q]",
]
PILES = """state stock: pile of card = {c: 2 for c in card}  seen by nobody, refilled from waste
state waste: pile of card
state tableau[player]: pile of card  seen by player
state kept: bag of card
"""
PILE_LINES = [
    "<player> looks at top (<int> mod 5) of stock",
    "players look at bottom of tableau[<player>]",
    "move top (<int> mod 4) of stock to bottom of stock",
    "move bottom of waste to tableau[<player>]",
    "move up to <cards> from stock to kept",
    "move <card> from stock to top of stock",
    "move all from tableau[<player>] to bottom of stock",
    "draw <int> mod 6 from stock to kept",
    "draw 2 from stock to waste",
    "draw 2 from kept to bottom of tableau[<player>]",
    "shuffle stock",
    "shuffle kept into stock",
    "flag = top of stock == <card>",
]
BLOCKS = [
    "if <bool>\n@\nelse\n@",
    "for i# in take(3, <ints>)\n@",
    "for i# in 1..2, j# in take(2, <cards>) where <bool>\n@\n  if <bool> then stop",
    "repeat <int> mod 3 times\n@",
    "while a < 3\n  a += 1\n@\n  if <bool> or round > 0 then stop",
    "<player> chooses\n  option left#\n    require fine: <bool>\n  @\n  option right#\n  @",
]


def filled(rng, form, depth):
    before, mark, rest = form.partition("<")
    kind, _, after = rest.partition(">")
    if kind not in FORMS:
        return before + mark + (filled(rng, rest, depth) if rest else "")
    plain, compound = (forms.split("|") for forms in FORMS[kind])
    chosen = rng.choice(compound if depth and rng.random() < 0.75 else plain)
    return before + filled(rng, chosen, depth - 1) + filled(rng, after, depth)


def lines(rng, forms, count, depth):
    for _ in range(count):
        form = rng.choice(BLOCKS if depth and rng.random() < 0.25 else forms).replace("#", str(depth))
        scoped = (
            f"if true\n  {form.replace(chr(10), chr(10) + '  ')}" if " c from hand[leader]" in form else form
        )
        for line in filled(rng, scoped, 2).split("\n"):
            if line.strip() == "@":
                yield from (
                    line[:-1] + "  " + inner for inner in lines(rng, forms, rng.randint(1, 2), depth - 1)
                )
            else:
                yield line


def program(rng, parts=8):
    """Compiling is the slow part, so a program has several bodies, and chance picks one each round."""
    # Piles change how every bag is refilled, so only some programs have them.
    has_piles = rng.random() < 0.3
    forms = LINES + PILE_LINES * has_piles
    text = PILES * has_piles + HEAD + f"  pick part from 1..{parts}\n"
    for part in range(1, parts + 1):
        text += f"  if part == {part}\n" + "".join(f"    {line}\n" for line in lines(rng, forms, 4, 2))
    return text + "  leader may choose last_card from hand[leader] as lay\n" + TAIL


def programs():
    return st.randoms(use_true_random=True).map(program)
