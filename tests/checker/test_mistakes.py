"""Each mistake gets one message, at its place, in the author's words."""

import re

import pytest

from support.checking import FARM, found, marked, said


def in_a_rule(line):
    return "after pay\n" + "\n".join(f"  {part}" for part in line.split("\n"))


def test_the_game_itself_has_no_fault():
    assert said() == []


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        (in_a_rule("‸coin[p] += 1"), "coins"),
        (in_a_rule("coins[p] += ‸amuont"), "amount"),
        (in_a_rule("coins[p] += ‸Goal"), "goal"),
        (in_a_rule("coins[p] += ‸wages(p)"), "wage"),
        (in_a_rule("coins[p] += ‸len(players)"), "size"),
        (in_a_rule("coins[p] += corn.‸prize"), "price"),
        (in_a_rule("scarecrow = ‸suoth"), "south"),
        (in_a_rule("scarecrow = field.‸suoth"), "south"),
        (in_a_rule("‸trun(p)"), "turn"),
        (in_a_rule('announce paid "{‸amuont}"'), "amount"),
        (in_a_rule("if ‸True then return"), "true"),
        ("state herd: ‸int", "Int"),
        ("state herd[‸feild]: Int", "field"),
        ("after ‸nigth\n  pay(p1, 1)", "night"),
        ("before ‸turn.wrok\n  pay(p, 1)", "turn.work"),
        ("adjust ‸wages by 1", "wage"),
        ("extend pool crops: ‸hnad", "hand"),
        ("extend graph path\n  east: ‸suoth", "south"),
        ("extend graph path\n  ‸eats: south, north", "east"),
        ("replace round day, ‸nigth", "night"),
        ("hint ‸turn.wrok = 1", "turn.work"),
    ],
)
def test_an_unknown_name_suggests_a_known_one(text, meant):
    assert f"did you mean '{meant}'?" in marked(text)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('set goal = ‸"ten"', "this is text, where a number is needed"),
        ("set corn.price = ‸beans", "this is a crop, where a number is needed"),
        ("invariant odd: ‸round", "this is a number, where true or false is needed"),
        (in_a_rule("coins[‸corn] = 1"), "this is a crop, where a player is needed"),
        (in_a_rule("pay(‸players, 1)"), "take one with 'first(...)'"),
        (in_a_rule("if ‸hired[p] then return"), "'x != none'"),
        (in_a_rule("hand[p] = ‸corn"), "for one item, write {...}"),
        (in_a_rule("coins[p] = ‸hand[p]"), "'size(...)' counts the items"),
        (in_a_rule("coins[p] = ‸none"), "this is none, where a number is needed"),
        (in_a_rule("coins[p] = hand[p].‸corn"), "'[corn]' counts its copies"),
        (in_a_rule("coins[p] = ‸count(hand[p])"), "'size' gives the number of items"),
        (in_a_rule("if scarecrow == ‸corn then return"), "this is a crop, which never equals a field"),
        (in_a_rule("roll 1 of 1..6 into die\nif die == ‸6 then return"), "'pick x from 1..6' rolls one die"),
        (in_a_rule("for n in ‸amount\n  return"), "where a list or a bag is needed"),
        (in_a_rule("move ‸2 from deck to hand[p]"), "'draw 2' takes items at random"),
        (in_a_rule("move all from deck to ‸hired[p]"), "hired holds helper, but deck holds crop"),
        (in_a_rule("p chooses ‸hand[p] from crop"), "this holds a bag of crop, but would get a crop"),
    ],
)
def test_a_wrong_type_is_named(text, words):
    assert words in marked(text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (in_a_rule("‸turn(p, 1)"), "turn(p) takes 1 argument, but is given 2"),
        (in_a_rule("‸pay(p)"), "pay(p, amount) takes 2 arguments, but is given 1"),
        (in_a_rule("coins[p] = ‸wage()"), "wage(p) takes 1 argument, but is given 0"),
        (in_a_rule("coins[p] = ‸size(deck, deck)"), "size(items) takes 1 argument, but is given 2"),
        (in_a_rule("‸coins[p, p] = 1"), "coins[player] takes 1 index, but is given 2"),
        (in_a_rule("‸coins += 1"), "say which: coins[player]"),
        (in_a_rule("coins[p] = ‸wage"), "'wage' needs its brackets: wage(p)"),
        ("‸after pay(p)\n  return", "the parameters are (p, amount); name each, or leave out the brackets"),
        (
            "extend table crop\n  rye 1 2 ‸3",
            "crop 'rye' has 3 cells, but its table has 2 columns (price, copies)",
        ),
    ],
)
def test_a_wrong_count_shows_the_form(text, message):
    assert marked(text) == message


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (in_a_rule("‸bonus = 3\ncoins[p] += bonus"), "a new local starts with 'let bonus = ...'"),
        (in_a_rule("‸goal = 3"), "only state and locals change in play"),
        (in_a_rule("‸amount = 3"), "'amount' cannot change here"),
        (in_a_rule("‸stop"), "there is none here"),
        (in_a_rule("‸wage(p)"), "is a def"),
        (in_a_rule("coins[p] += ‸turn(p)"), "needs a line of its own"),
        (in_a_rule("coins[p] = 1 / ‸0"), "divides by zero"),
        (in_a_rule("‸require rich: amount > 1"), "at the top of an option"),
        (in_a_rule("‸p plays work"), "belongs in a scenario"),
        (in_a_rule("coins[‸opener] = 1"), "only scenarios can use"),
        (in_a_rule("‸days = 1"), "'days' is private to fair"),
        (in_a_rule('announce paid "‸{coin|coins}"'), "agrees with a number"),
        (in_a_rule("together for q in players\n  ‸draw 1 from deck to hand[q]"), "who answers first"),
        (in_a_rule("if p.‸coins > 1 then return"), "write coins[p]"),
        (in_a_rule('if scarecrow == ‸"north" then return'), "takes no quotes"),
        (in_a_rule("if round > 1 then night‸"), "write night()"),
        (in_a_rule("move 2 ‸corn from deck to hand[p]"), "write {corn: 2}"),
        ("after each ‸round", "leave out 'each'"),
        ("‸remove ox", "as in 'remove helper ox'"),
        ("‸remove night", "as in 'remove phase night'"),
        ("replace def wage(p: player): Int = ‸wage(p) + 1", "'adjust' can build on"),
        ("adjust ‸goal by 1", "'goal' is a constant; 'set' it"),
        ("adjust ‸pay by 1", "add to it with 'before' or 'after'"),
        ("after ‸wage\n  return", "change its value with 'adjust'"),
        ("before night when round == 1\n  ‸return", "write 'instead of night when ...'"),
        ("‸instead of turn.work", "use 'replace option'"),
        ("set goal = ‸coins[p1]", "cannot depend on the state"),
        ("set goal = ‸player_count", "cannot depend on who plays"),
        ("set goal = rent\nset rent = ‸goal", "'goal' uses 'rent' uses 'goal'"),
        ("replace ‸def wage(p: player): Int\n  if round > 1 then return 1", "without returning"),
        ("extend graph path\n  east: ‸east", "links 'east' to itself"),
        ("extend table crop(‸weight: Int)", "needs a default"),
        ("extend table crop(‸price: Int = 0)", "already has this column, at fair.rules:10"),
        ("extend table crop(weight: Int = 0)\n  ‸rye 2", "there is no crop 'rye'"),
        ("extend table crop(weight: Int = 0)\n  corn 2 ‸3", "only the 1 new column"),
        ("extend table crop\n  ‸corn 1", "crop 'corn' already exists, at fair.rules:11"),
        ("table tool\n  hoe\n  ‸hoe", "tool 'hoe' is declared twice: here and at a.rules:3"),
        ("state name: ‸Text", "cannot hold Text"),
        ("state barn: ‸field", "give this a start value"),
    ],
)
def test_other_mistakes_say_what_to_do(text, words):
    assert words in marked(text)


def test_one_run_reports_every_fault_in_reading_order_and_no_echoes():
    text = """
        set goal = true
        def twice(n: Int) = n * tow
        after pay
          let more = twice(amount)
          coins[p] += more
          turn()
          coins[q] = 1
        """
    assert [d.line for d in found(text)] == [2, 3, 7, 8]


def test_a_use_of_what_a_variant_removed_names_both_places():
    line = FARM.splitlines().index("    pay(p, -rent)") + 1
    assert said("remove const rent") == [
        f"fair.rules:{line}: error: 'rent' is still used here, but a.rules:2 removes it"
    ]


def test_faults_that_a_replacement_causes_in_the_base_lead_back_to_it():
    *errors, cause = said("replace rule pay(p: player)\n  coins[p] += 1")
    assert errors
    assert (
        cause == "a.rules:2: warning: this changes the parameters, and other rules may expect "
        "pay(p: player, amount: Int)"
    )


def test_a_fault_at_only_some_player_counts_names_them():
    (message,) = said("state share: Int = 6 / (player_count - 3)\nafter night\n  share += 1")
    assert message.startswith("a.rules:2: error: with 3 players, ")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("state " + "grid[" + ", ".join(f"i{n}: field" for n in range(11)) + "]: Int", "100,000 cells"),
        ("option sow(a from 1..5000, b from 1..5000) in turn", "1,000,000 actions"),
        ("const c = 1..5001", "5,000 items"),
        ("const c = 1000000000000000 + 1", "1,000,000,000,000,000"),
        ("replace players 2..33", "1 to 32 players"),
        ("\n".join(f"const c{n} = c{n + 1}" for n in range(60)) + "\nconst c60 = 1", "more than 51"),
        ("def d = sum(1 for " + ", ".join(f"i{n} in [1]" for n in range(17)) + ")", "more than 16 loops"),
        ("const c = sum(1 for a in 1..5000, b in 1..5000)", "2,000,000 steps"),
    ],
    ids=lambda value: value[:20],
)
def test_too_much_is_refused_with_its_limit(text, words):
    first = found(text)[0]
    assert (first.path, first.severity) == ("a.rules", "error")
    assert words in first.message


def test_a_short_file_cannot_ask_for_endless_items():
    faults = said("\n".join(f"const c{n} = 1..5000" for n in range(1001)))
    assert "hold over 5,000,000 items" in faults[0]


def test_a_flood_of_faults_is_cut_short():
    assert len(found("\n".join(f"const c{n} = missing" for n in range(300)))) == 100


@pytest.mark.parametrize("line", [line for line in FARM.splitlines() if line.strip()])
def test_no_message_shows_a_name_from_the_parser(line):
    words = line.split(" ")
    for damaged in (" ".join(words[:-1]), f"{line} )", " ".join([*words[:-1], "?", words[-1]])):
        for fault in found(base=FARM.replace(line, damaged)):
            assert not re.search(r"\b_[A-Z]|\$END|ANON|LPAR|RPAR|LSQB|WORDS|PLURAL|Token", fault.message)
