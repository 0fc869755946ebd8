"""Small card games, for piles and for what players remember."""

PILES = """
table card
  ace
  two
  three
  four
  five
  six

state
  deck: pile of card = card   seen by nobody, refilled from discards
  discards: pile of card
  hand[player]: bag of card   seen by player, size seen by all
  box: bag of card            seen by nobody, size seen by all

pool cards: deck, discards, hand, box

phase play
  for p in players
    p chooses
      option peek
        p looks at top 3 of deck
      option peek_under
        p looks at bottom of deck
      option show
        players look at top of deck
      option take
        draw 1 from deck to hand[p]
      option take_two
        draw 2 from deck to hand[p]
      option cut
        move top 2 of deck to bottom of deck
      option flip
        draw 1 from deck to discards
      option salvage
        move top of discards to hand[p]
      option stack(c from hand[p])
        move c from hand[p] to top of deck
      option bury(c from hand[p])
        move c from hand[p] to bottom of deck
      option discard(c from hand[p])
        move c from hand[p] to discards
      option stash(c from hand[p])
        move c from hand[p] to box
      option unbox
        draw 1 from box to bottom of deck
      option scry
        p may choose c from top 3 of deck as sink
        if c != none then move c from deck to bottom of deck
      option mix
        shuffle deck
      option recycle
        shuffle discards into deck
      option wait
        announce waits "{p} waits."
  if round == 12 then end time won by highest(p for p in players by size(hand[p]))
"""

MARKET = """
table card
  ace
  two
  three
  four
  five
  six
  seven
  eight

state
  deck: bag of card = {three, four, five, six, seven, eight}  seen by nobody, size seen by all
  market: bag of card = {ace, two}
  hand[player]: bag of card  seen by player, seen by all when open[player], size seen by all
  open[player]: Bool
  box: bag of card           seen by nobody, size seen by all

phase play
  for p in players
    p chooses
      option buy(c from market)
        move c from market to hand[p]
      option sell(c from hand[p])
        move c from hand[p] to market
      option take
        draw 1 from deck to hand[p]
      option give(c from hand[p])
        move c from hand[p] to hand[left_of(p)]
      option give_all
        move all from hand[p] to hand[left_of(p)]
      option stash(c from hand[p])
        move c from hand[p] to box
      option turn_hand
        open[p] = not open[p]
      option wait
        announce waits "{p} waits."
  if round == 10 then end time won by highest(p for p in players by size(hand[p]))
"""
