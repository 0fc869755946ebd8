"""A small game with a deck, hands, dice, secret bids and a timed talk."""

from support.games import rules_of

AUCTION = """
setup deal
score points

table suit(worth: Int)
  acorn  1
  bell   2
  crown  3

state
  deck: bag of suit = {acorn: 4, bell: 4, crown: 4}  seen by nobody, size seen by all
  hand[player]: bag of suit   seen by player, size seen by all
  bid[player]: Int            seen by player, seen by all when bids_shown
  marked[player]: suit?       seen by player
  bids_shown: Bool
  table_cards: bag of suit
  points[player]: Int         at least 0
  nods: Int

pool cards: deck, hand, table_cards

phase deal
  for p in players
    draw 2 from deck to hand[p]

phase bidding
  bids_shown = false
  together for p in players
    p chooses marked[p] from hand[p] as mark "Mark a card."
    p chooses bid[p] from 0..3 as bid "How much for {card: marked[p]}?"
      require within_worth: it <= marked[p].worth "That card is worth {marked[p].worth}."
      label "Bid {it}"
    announce sealed "{p} seals a bid."
  bids_shown = true

phase talking
  negotiate for p in players within 60 seconds
    repeat
      p chooses
        option nod
          require few_nods: nods < 3
          nods += 1
        option finish
          stop

phase turns
  for p in players
    marked[p] = none
  for p in players
    repeat
      p chooses "Your turn."
        option boast
          points[p] += 1
          announce boasted "{p} boasts."
        option gamble
          roll 1 of 1..6 into die
          points[p] += sum(die)
        option take
          draw 1 from deck to hand[p]
        option lay(card from hand[p])
          require spare: size(hand[p]) > 1 "Keep your last card."
          move card from hand[p] to table_cards
        option rest
          stop
  if round == 3 then end three_rounds "Three rounds are over."
"""


def auction(players="2..3"):
    return rules_of(AUCTION, players=players, phases="round bidding, talking, turns")


def bid_nothing(game, player):
    game.apply(player, game.actions(player)[0])
    game.apply(player, "bid 0")


def in_talks(players=2, seed=1):
    game = auction().new_game(players, seed)
    for player in game.players:
        bid_nothing(game, player)
    return game


def in_turns(players=2, seed=1):
    game = in_talks(players, seed)
    game.expire()
    return game
