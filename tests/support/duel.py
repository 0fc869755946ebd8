"""Small games for `play`: one with secrets, and one with a time limit."""

DUEL = """\
game duel "Duel"
players 2
setup deal
round fight
score wins

table weapon "What one may draw."
  dagger "Quick."
  halberd "Long."

table charm
  amulet
  talisman

state
  wins[player]: Int
  lucky[player]: charm?  seen by player
  held[player]: weapon?  seen by player

phase deal "Each gets a charm in secret."
  lucky[p1] = amulet
  lucky[p2] = talisman

phase fight "Both pick a weapon."
  together for p in players
    p chooses held[p] from weapon as wield "Which weapon?"
  for p in players
    announce swung "{p} swings."
    p chooses blows from 0..2 as strike "How many blows?"
    score_blows(p, blows)
  if round == 2 then end done "The duel is over."

rule score_blows(p: player, blows: Int)
  wins[p] += blows
"""

HAGGLE = """\
game haggle "Haggle"
players 2
round talks

const limit = 600

state
  asked[player]: Bool
  granted[player]: Bool

phase talks
  negotiate for p in players within limit seconds
    repeat
      p chooses "Say something."
        option leave "Leave"
          stop
        option beg "Beg"
          require once: not asked[p]
          asked[p] = true
        option grant "Grant"
          require begged: asked[left_of(p)] and not granted[p]
          granted[p] = true
          announce granted "{p} grants the wish."
  p1 chooses last from [false, true] "Any last word?"
  end over "The talks end."

hint talks.grant = 2
hint talks.leave = 1
"""
