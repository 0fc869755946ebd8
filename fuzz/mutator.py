"""Changes rule text by whole lines and words, so that most results still get past the parser."""

import random
import re
import textwrap

_TOKEN = re.compile(r'\w+|\.\.|[-+=!<>]=|"|\s+|.')
_VALUES = ("0", "-1", "5001", "1000000000000000", "none", "nobody", "all", "true", "it", "round", "players",
           "player", "[]", "{}", "[none]", "[[]]", '""', "1..0", "first([])", "player_count")  # fmt: skip
_WRAPPERS = ("[@]", "{@}", "(@)", "-@", "not @", "@ + @", "@ / 0", "@[1]", "@[@]", "{@: @}", '"{@}"',
             "size(@)", "first(@)", "sum(@)", "sorted(@)", "max(@)", "take(1, @)", "position(@, [@])",
             "[x for x in @]", "(if true then @ else none)", "@..@", "@?")  # fmt: skip
_ALIKE = (
    ("+", "-", "*", "/", "mod", "..", "==", "!=", "<", "in", "contains", "and", "or"),
    ("=", "+=", "-="),
    ("def", "rule", "phase", "fixture"),
    ("before", "after", "instead of"),
    ("Int", "Bool", "Text", "Int?", "player", "player?", "list of Int?", "bag of Int", "list of player"),
    ("size", "sum", "count", "any", "all", "min", "first", "last", "highest", "sorted", "distinct", "abs"),
    ("together", "negotiate"),
    ("chooses", "may choose"),
)


def mutated(text: str, other_lines: list[str], luck: random.Random) -> str:
    """The text after a few changes. `other_lines` come from other files."""
    lines = text.split("\n")
    for _ in range(luck.choice((1, 1, 2))):
        code = [row for row, line in enumerate(lines) if line.strip() and not line.lstrip().startswith("#")]
        row = luck.choice(code or [0])
        if luck.random() < 0.8:
            for row in luck.sample(code, min(len(code), 10)):
                before, lines[row] = lines[row], _with_other_word(lines[row], text, luck)
                if lines[row] != before:
                    break
        else:
            _change_block(lines, row, other_lines, luck)
        lines = lines or [""]
    return "\n".join(lines)


def _with_other_word(line: str, text: str, luck: random.Random) -> str:
    tokens = _TOKEN.findall(line)
    names = re.findall(r"\b[a-z_]+(?=[:(\[.]| =)", text)
    swappable = {word for group in _ALIKE for word in group} - {"=", "in"}
    # Mostly a value or an operator, since a changed keyword or bracket seldom parses.
    anywhere = luck.random() < 0.1
    places = [
        place
        for place, token in enumerate(tokens)
        if token in swappable
        or (anywhere and not token.isspace())
        or (
            (token.isdigit() or token in names)
            and not re.match(r"[:(]| =", "".join(tokens[place + 1 : place + 3]))
        )
    ]
    if not places:
        return line
    place = luck.choice(places)
    token = tokens[place]
    alike = [word for group in _ALIKE if token in group for word in group]
    wrapped = [wrapper.replace("@", token) for wrapper in _WRAPPERS]
    tokens[place] = luck.choice(alike or luck.choice((_VALUES, wrapped, names or _VALUES)))
    return "".join(tokens)


def _change_block(lines: list[str], row: int, other_lines: list[str], luck: random.Random) -> None:
    """Delete, copy or prefix a line with the lines under it, or put in a line from another file."""
    margin, end = _margin(lines[row]), row + 1
    while end < len(lines) and len(_margin(lines[end])) > len(margin):
        end += 1
    match luck.randrange(4):
        case 0:
            del lines[row:end]
        case 1:
            target = luck.randrange(len(lines))
            block = textwrap.dedent("\n".join(lines[row:end]))
            lines[target:target] = textwrap.indent(block, _margin(lines[target])).split("\n")
        case 2:
            lines.insert(row, margin + luck.choice(other_lines).strip())
        case 3 if not margin:
            lines[row] = luck.choice(("private ", "replace ", "extend ", "add ", "remove ")) + lines[row]
        case 3:
            head = luck.choice(("if false", "repeat 2 times", "together for p in players", "while true"))
            lines[row:end] = [margin + head, *("  " + line for line in lines[row:end])]


def _margin(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]
