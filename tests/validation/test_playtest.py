"""For each fault that game engines have shipped, a planted one shows that `playtest` finds it."""

import pytest

import shogun_rules as sr
from shogun_rules.compiler.program import DRAWS, LOG
from shogun_rules.engine import events
from shogun_rules.engine.api import inspect
from shogun_rules.engine.saves import recordings as saves
from shogun_rules.engine.secrecy import redrawing as secrets
from shogun_rules.validation.playtest import playtest
from support.auction import AUCTION
from support.games import bundle_of, line_of


def searched(more="", games=12, text=AUCTION, **settings):
    bundle = bundle_of(text + more, players="2..3", phases="round bidding, talking, turns")
    return playtest(bundle, games=games, **settings)


@pytest.fixture(autouse=True)
def brief_shrinking(monkeypatch):
    monkeypatch.setattr("shogun_rules.validation.playtest.shrinking.SHRINKING_WORK", 5_000)


def test_a_sound_game_passes_at_every_player_count_with_every_rule_run():
    found = searched(games=13)

    assert (found.failure, found.warnings) == (None, ())
    assert sorted(found.games.values()) == [6, 7] and list(found.games) == [2, 3]
    assert found.coverage.gaps == []


def test_a_seed_fixes_the_search():
    assert searched(seed=1).decisions == searched(seed=1).decisions != searched(seed=2).decisions


def test_coverage_names_the_rules_and_branches_that_never_ran():
    more = """
rule jubilee
  if nods > 1 then nods = 0
after turns as festivities
  if round > 9
    jubilee()  # never
option concede in turns
  require late: round > 9
"""

    gaps = [(gap.kind, gap.line.rule, str(gap.line.at)) for gap in searched(more).coverage.gaps]

    assert gaps == [
        ("rule", "jubilee", line_of(AUCTION + more, "rule jubilee")),
        ("branch", "festivities", line_of(AUCTION + more, "# never")),
        ("option", "turns.concede", line_of(AUCTION + more, "option concede")),
    ]


FAULTY_RULES = {
    "a card is made": ("invariant", "after turns.take\n  hand[p] += {bell}  # here"),
    "a card is lost when the deck runs out": (
        "invariant",
        "after turns when size(deck) == 0\n  table_cards = {}  # here",
    ),
    "the set-up breaks an invariant": (
        "invariant",
        "invariant quiet: nods < 9\nafter deal\n  nods = 9  # here",
    ),
    "a start value breaks an invariant": ("invariant", "invariant loud: nods > 0  # here"),
    "a fault in the set-up": ("fault", "after deal\n  nods = 1 / nods  # here"),
    "a label meets a fault": ("fault", 'option point in turns "Point at {marked[p].worth}"  # here\n  stop'),
    "a negative cost": ("fault", "after turns.gamble\n  points[p] -= 1 - round  # here"),
    "two effects loop": ("fault", "rule ping\nafter ping\n  ping()  # here\nafter turns.gamble\n  ping()"),
    "a player with nothing left stalls": (
        "no_move",
        "after turns\n  p1 chooses card from table_cards  # here",
    ),
    "a player in a negotiation has no move": (
        "no_move",
        "before talking.finish\n  require calm: nods < 3  # here",
    ),
    "a round never ends": ("no_end", "after turns\n  repeat\n    p1 chooses again from [true]  # here"),
    "an option depends on another's hand": (
        "leak",
        "option rob in turns\n  require rich: crown in hand[left_of(p)]  # here\n  stop",
    ),
    "a refusal tells a secret": (
        "leak",
        'option rob in turns\n  require never: nods < 0 "They hold {hand[left_of(p)]}."  # here',
    ),
    "a prompt tells a secret": ("leak", 'after turns\n  p1 chooses x from [1] "Next: {first(deck)}"  # here'),
    "the set-up tells a secret": ("leak", 'after deal\n  announce dealt "{hand[p1]}"  # here'),
    "a phase boundary tells a secret": (
        "leak",
        'after bidding\n  announce marks to p1 "{marked[p2]}"  # here',
    ),
    "an event tells a secret through a local": (
        "leak",
        'after turns.boast\n  let best = last(hand[p])\n  announce best "{best}"  # here',
    ),
    "an event happens only with a secret": (
        "leak",
        'after turns.boast\n  if crown in hand[p] then announce royal "A royal boast."  # here',
    ),
    "a question is skipped on a secret": (
        "leak",
        "before turns.boast\n  if crown in hand[left_of(p)]\n    left_of(p) chooses x from [1]  # here",
    ),
    "a secret answer goes into public state": (
        "order",
        "state said[player]: Int\nafter bidding.bid\n  said[p] = bid[p]  # here",
    ),
    "the order of secret answers is kept": (
        "order",
        "state queue: list of player  seen by nobody\nafter bidding.bid\n  queue += [p]  # here",
    ),
    "a rare branch asks on a secret": (
        "leak",
        "after turns.lay\n  if hand[left_of(p)][crown] > 1\n    p chooses x from [1]  # here",
    ),
    "the quickest wins": (
        "order",
        "state quickest: player?\nafter bidding.bid\n  if quickest == none then quickest = p  # here",
    ),
    "the first to bid blocks the others": (
        "order",
        "state tokens: bag of Int  seen by nobody, size seen by all\nbefore bidding\n  tokens = {}\n"
        "before bidding.bid\n  require fresh: it == 0 or size(tokens) == 0  # here\n  tokens += {1}",
    ),
}


@pytest.mark.parametrize("name", FAULTY_RULES)
def test_a_fault_in_the_rules_is_found_at_its_line(name, monkeypatch):
    monkeypatch.setattr("shogun_rules.validation.playtest.trial.MAX_DECISIONS_IN_A_ROUND", 2_000)
    kind, more = FAULTY_RULES[name]

    finding = searched(more + "\n", games=40).failure.finding

    assert finding.kind == kind, finding.message
    assert line_of(AUCTION + more, "# here") in [str(place.at) for place in finding.places[:2]]


def test_an_invariant_that_never_held_blames_no_other_line():
    more = "invariant loud: nods > 0\n"

    assert [str(place.at) for place in searched(more).failure.finding.places] == [
        line_of(AUCTION + more, "loud")
    ]


def test_a_game_with_no_end_names_where_it_would_end():
    text = AUCTION.replace("round == 3", "round == 0")

    failure = searched(text=text, max_rounds=20).failure

    assert (failure.finding.kind, failure.game.round) == ("no_end", 21)
    assert str(failure.finding.places[0].at) == line_of(text, "end three_rounds")


@pytest.mark.parametrize(
    "more",
    [
        'after turns.boast\n  reveal shown "{p} shows {hand[p]}."',
        'after turns.boast\n  announce own to p "You hold {hand[p]}."',
        'after turns.boast\n  announce counted "{p} holds {size(hand[p])}."',
        'before turns.rest\n  announce laid "{hand[p]}"\n  move all from hand[p] to table_cards\n'
        "  move last(table_cards) from table_cards to hand[p]",
        "after turns.boast\n  if crown in hand[p] then points[p] += 1",
        'state up: suit?\nafter turns.boast\n  up = last(hand[p])\n  announce flash "{up}"\n  up = none',
        "option rob in turns\n  require rich: size(hand[left_of(p)]) > 2\n  stop",
    ],
)
def test_what_the_rules_show_on_purpose_is_no_leak(more):
    assert searched(more + "\n").failure is None


def test_a_failure_is_shrunk_told_in_words_and_saved_so_that_it_happens_again(monkeypatch):
    more = "after turns.gamble when points[p] > 8\n  nods = 1 / (round - round)\n"
    failure = searched(more).failure
    monkeypatch.setattr("shogun_rules.validation.playtest.shrinking.SHRINKING_WORK", 0)

    recording = saves.read(failure.save())

    assert failure.decisions < searched(more).failure.decisions
    assert failure.last_steps()[-1] == f"{failure.next_input.player} chooses gamble."
    with pytest.raises(sr.RulesError, match="divides by zero"):
        sr.loads(failure.save()).apply(*recording.finding.input)


def test_a_broken_invariant_shows_in_its_save():
    failure = searched("invariant modest: points[p1] < 5\n").failure

    assert [breach.name for breach in inspect(sr.loads(failure.save())).breaches()] == ["modest"]


def test_a_resample_that_runs_out_of_tries_is_a_warning_and_never_a_leak(monkeypatch):
    monkeypatch.setattr(secrets, "deal_pool", lambda *arguments: None)
    monkeypatch.setattr("shogun_rules.engine.secrecy.resampling.MAX_TRIES", 2)

    found = searched()

    assert found.failure is None
    assert [(warning.kind, "2 tries" in warning.message) for warning in found.warnings] == [
        ("resample", True)
    ]


def test_a_secret_that_resamples_lose_is_a_warning():
    more = """
state favourite: suit?  seen by p1
after deal
  favourite = first(hand[p1])
after turns
  points[p1] += favourite.worth
"""

    found = searched(more)

    assert found.failure is None
    assert {str(warning.places[0].at) for warning in found.warnings} == {
        line_of(AUCTION + more, words) for words in ("state favourite", "favourite.worth")
    }


def test_the_story_of_a_leak_ends_with_the_event_that_leaks():
    failure = searched(
        'before bidding\n  announce oops "Oops: {hand[p1]}"\nafter bidding\n  nods = 0\n'
    ).failure

    assert failure.last_steps()[-1].startswith("Oops")


def wrap(monkeypatch, owner, name, faulty):
    """Plants a fault in the engine. `faulty` gets the sound function first."""
    sound = getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *arguments, **options: faulty(sound, *arguments, **options))


def shares_its_log(sound, game):
    twin = sound(game)
    # Within a block, a shared log would crash whichever check came first, and none could name it.
    if (game.round, game.phase) == (2, "turns") and twin._state[LOG]:
        twin._state[LOG] = game._state[LOG]
    return twin


def keeps_the_dice(sound, game, *player):
    draws = game._state[DRAWS]
    sound(game, *player)
    game._state[DRAWS] = draws


def accepts_anything(sound, game, player, action):
    if game.over or game.why_not(player, action) is None:
        sound(game, player, action)


def half_applies(sound, game, player, action):
    try:
        sound(game, player, action)
    except sr.IllegalAction:
        game._state[DRAWS] += 1
        raise


def tells_at_once(sound, machine, history, s, seat, cursor):
    entries, cursor = sound(machine, history, s, seat, cursor)
    early = [entry for _, entry in cursor.held_back]
    return entries + early, cursor._replace(held_back=(), seen=cursor.seen + len(early))


def loses_an_input(sound, text, trusted):
    game = sound(text, trusted=trusted)
    if inspect(game).history.inputs():
        game.undo()
    return game


FAULTY_ENGINES = {
    "an effect survives undo": (sr.Game, "undo", keeps_the_dice, "survives undo"),
    "undo previews the dice": (
        sr.Game,
        "can_undo",
        lambda sound, game, player: game.phase == "turns" or sound(game, player),
        "may be undone|survives its player's undo",
    ),
    "an unlisted move is accepted": (sr.Game, "apply", accepts_anything, "not listed .* and accepted"),
    "a refusal half applies": (sr.Game, "apply", half_applies, "refused action changed the game"),
    "a refusal gives no reason": (
        sr.Game,
        "why_not",
        lambda sound, *arguments: sound(*arguments) and sr.Refusal("", "", ""),
        "no reason",
    ),
    "a finished game offers moves": (
        sr.Game,
        "actions",
        lambda sound, game, player: game.rules.actions[:1] if game.over else sound(game, player),
        "finished game",
    ),
    "a copy shares state": (sr.Game, "copy", shares_its_log, "undo|copy|a save does not open"),
    "a save loses a step": (saves, "loads", loses_an_input, "differs from its game"),
    "timing gives a secret away": (
        events,
        "read",
        tells_at_once,
        "secret step|answers first|resample changes",
    ),
    "a bot is handed the real cards": (
        sr.Game,
        "resample",
        lambda sound, game, *_: game.copy(),
        "real secrets",
    ),
    "a resample changes the view": (
        sr.Game,
        "resample",
        lambda sound, game, player, seed: sound(game, None, seed),
        "resample changes",
    ),
}


@pytest.mark.parametrize("name", FAULTY_ENGINES)
def test_a_fault_in_the_engine_is_found(name, monkeypatch):
    *planted, message = FAULTY_ENGINES[name]
    wrap(monkeypatch, *planted)

    failure = searched(games=20).failure

    with pytest.raises(Exception, match=message):
        raise failure.finding


def test_simultaneous_answers_refused_as_stale_are_found(monkeypatch):
    def only_in_seat_order(sound, game, player, action):
        if player in game.to_act[1:]:
            raise sr.IllegalAction("stale")
        sound(game, player, action)

    wrap(monkeypatch, sr.Game, "apply", only_in_seat_order)

    assert "a listed action is refused" in searched().failure.finding.message
