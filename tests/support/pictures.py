"""Reading pictures back, and a small game with a map and secrets."""

from xml.etree import ElementTree

from support.games import rules_of

SVG = "{http://www.w3.org/2000/svg}"

# Each player has a secret card, may dither in secret, and then bids in secret. The bids are never shown.
ISLES = """
const most_bid = 3

table isle(x: Int, y: Int, title: Text)
  west    0  0  "West"
  middle  1  0  "Middle"
  east    2  0  "East"

graph ferry of isle
  middle: west, east

table gem
  ruby
  opal
  jade

state
  deck: bag of gem = gem    seen by nobody, size seen by all
  hand[player]: bag of gem  seen by player, size seen by all
  bid[player]: Int          seen by player
  boat[player]: isle = west
  points[player]: Int

pool gems: deck, hand
score points

phase deal
  for p in players
    draw 1 from deck to hand[p]

phase plan
  together for p in players
    repeat
      p chooses "Bid, or think again."
        option dither
          bid[p] = 0
        option offer(amount from 0..most_bid)
          bid[p] = amount
          stop

phase sail
  for p in players
    p chooses there from ferry[boat[p]] as sail "Where to?"
    boat[p] = there
    announce sailed "{p} sails to {there}."
    points[p] += there.x
  if round == 3 then end dusk

show isles as site for here in isle
  at = here
  x = here.x
  y = here.y

show boats as piece for p in players
  at = boat[p]
  owner = p
  icon = "ship"

show hands as fact for p in players
  panel = p
  label = "Hand"
  value = hand[p]

show bids as fact for p in players
  panel = p
  label = "Bid"
  value = bid[p]
"""
ISLES_PHASES = "setup deal\nround plan, sail"


def isles(extra="", text=ISLES, **heading):
    return rules_of(f"{text}\n{extra}", phases=ISLES_PHASES, **heading)


def labels(svg):
    """Each line of text, in order. It fails unless the picture is well-formed XML."""
    return [element.text for element in ElementTree.fromstring(svg).iter(f"{SVG}text")]


def tooltips(svg):
    return [element.text for element in ElementTree.fromstring(svg).iter(f"{SVG}title")]


def reading(svg):
    return " ".join(labels(svg))


OVERLAPS = """(root) => {
  const found = [], texts = [...root.querySelectorAll("svg text")];
  // A token is a group with a tooltip. Its own text may lie on it, and no other.
  const tokens = [...root.querySelectorAll("svg title")].map((title) => title.parentNode);
  const all = [...texts, ...tokens], boxes = all.map((one) => one.getBoundingClientRect());
  all.forEach((one, i) => {
    const a = boxes[i], frame = one.closest("svg[viewBox]").getBoundingClientRect();
    if (Math.max(frame.left - a.left, a.right - frame.right, frame.top - a.top, a.bottom - frame.bottom) > 1)
      found.push([one.textContent, "the edge"]);
    for (let j = 0; j < i; j++) {
      const b = boxes[j];
      const across = Math.min(a.right, b.right) - Math.max(a.left, b.left);
      const down = Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top);
      if (across > 0.5 && down > 0.5 && !one.contains(all[j]))
        found.push([one.textContent, all[j].textContent]);
    }
  });
  return { found, measured: texts.length };
}"""
"""For a locator's `evaluate`: the labels and tokens that cover each other or cross their picture's edge."""
