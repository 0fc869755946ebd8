"""Rules that ask for too much work or memory. Each meets its limit at the line marked `# here`."""

import re

BIG = """state
  n: Int
  xs: list of Int = 1..5000
  ys: list of Int = 1..5000
  pile: bag of Int = 1..5000
  other: bag of Int
"""
CELLS = "table spot\n" + "".join(f"  s{n}\n" for n in range(35))
DOUBLING = "".join(f"def d{n}(k: Int): Int = d{n - 1}(k) - d{n - 1}(k + 1)  # here\n" for n in range(1, 46))
BRANCHING = "".join(f"rule r{n}  # here\n  r{n - 1}()\n  r{n - 1}()\n" for n in range(1, 41))
STEPS = "over 2,000,000 steps"


def looping(line, times=60_000):
    """The loop's own passes are well within the limit of steps."""
    return f"{BIG}phase play\n  repeat n + {times} times\n    {line}  # here\n  end done\n"


RUNAWAYS = {
    **{
        line: (looping(line), STEPS)
        for line in [
            "xs = reversed(xs)",
            "xs = distinct(ys)",
            "xs = take(4999, ys)",
            "xs = n..4999",
            "if n in xs then stop",
            "if xs != ys then stop",
            "n = pile[7]",
            "n = max(xs)",
            "let at = position(5000, xs)",
            "let left = xs - ys",
            "let all_there = pile contains ys",
            "let many = {n: 5000}",
            "let twice = {n: 2500} * 2",
            "let both = pile + other",
            "let lists = [xs, ys] == [ys, xs]",
            "move all from pile to pile",
            "move 1 from pile to pile",
            'let words = "{xs}"',
        ]
    },
    "dice": (looping("roll 5000 of 1..6 into other", 1000), STEPS),
    "events": (looping('announce a "{xs}"'), "events.* grow beyond 2,000,000"),
    "state": (
        f"{BIG}{CELLS}state copies[a: spot, b: spot]: list of Int\n"
        "phase play\n  for a in spot, b in spot\n    copies[a, b] = xs  # here\n  end done\n",
        "the state grows beyond 5,000,000 items",
    ),
    "numbers in a list": (
        f"{BIG}phase play\n  repeat\n    let twice = xs[1] + xs[1]\n    xs = [twice]  # here\n",
        "number here grows beyond",
    ),
    "a number or none": (
        "state m: Int? = 1\nphase play\n  repeat\n    m = m + m  # here\n",
        "number here grows beyond",
    ),
    "defs": (f"{BIG}def d0(k: Int): Int = k + n\n{DOUBLING}phase play\n  n = d45(1)\n  end done\n", STEPS),
    "remembered defs": (
        f"{BIG}def slow(k: Int): Int = count(i > k for i in 1..k * 0 + 50000)  # here\n"
        "phase play\n  for k in 1..n + 50000\n    n = slow(k)\n  end done\n",
        STEPS,
    ),
    "rules": (f"{BIG}rule r0\n  n = 1\n{BRANCHING}phase play\n  r40()\n  end done\n", STEPS),
    "rules that may wait": (
        f"{BIG}rule r0\n  if n == 1 then end done\n{BRANCHING}phase play\n  r40()\n  end done\n",
        STEPS,
    ),
}


def all_in_one():
    """One ruleset in which chance picks one of the runaways, since compiling each would take long."""
    declarations, choice = {}, f"phase play\n  pick case from 1..{len(RUNAWAYS)}\n"
    for number, (text, _) in enumerate(RUNAWAYS.values(), 1):
        own, _, body = text.removeprefix(BIG).replace("rule r", f"rule r{number}x").partition("phase play\n")
        own, body = (re.sub(r"\br(\d+)\(", rf"r{number}x\1(", part) for part in (own, body))
        declarations[f"{own}rule case{number}\n{body}"] = None
        choice += f"  if case == {number} then case{number}()\n"
    return BIG + "".join(declarations) + choice
