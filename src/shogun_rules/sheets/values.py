"""A value as a cell shows it, as people type it, and as the rule language writes it."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Mapping
from decimal import Decimal

from shogun_rules.checker.types import MAX_ITEMS, MAX_NUMBER, Type
from shogun_rules.engine.api import Json
from shogun_rules.errors import printable
from shogun_rules.sheets.grid import folded
from shogun_rules.syntax import tree
from shogun_rules.syntax.printer import show
from shogun_rules.syntax.source import Position
from shogun_rules.syntax.suggest import did_you_mean

_YES = {
    "yes",
    "y",
    "true",
    "1",
    "x",
    "✓",
    "✔",
    "wahr",
    "ja",
    "vrai",
    "oui",
    "verdadero",
    "sí",
    "истина",
    "да",
}
_NO = {"no", "n", "false", "0", "falsch", "nein", "faux", "non", "falso", "ложь", "нет"}
_NOTHING = {"none", "nothing", "-", "–", "—"}
_WHOLE = re.compile(r"[+-]?[0-9]+(?:[.,]0*)?")
_THOUSANDS = re.compile(r"([+-]?[1-9][0-9]{0,2}([,.'’ ])[0-9]{3}(?:\2[0-9]{3})*)(?:(?!\2)[.,]0+)?")
_THOUSANDS_OR_FRACTION = re.compile(r"[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}")
_THOUSANDS_IN_LIST = re.compile(r"(?<![0-9])[1-9][0-9]{0,2},[0-9]{3}(?![0-9])")
_COUNTED = [
    re.compile(r"(?P<item>[^:]+):(?P<count>[^:]+)"),
    re.compile(r"(?P<count>[0-9]+)(?: ?[×*]| ?x | )(?P<item>.+)"),
    re.compile(r"(?P<item>.+)(?:[×*]| x) ?(?P<count>[0-9]+)"),
]


class BadValue(Exception):
    """What is wrong with a cell's text, as a message."""


class RowNames:
    """Finds a table's rows by name or by title, in any letter case."""

    def __init__(self, table: str, titles: Mapping[str, str | None]) -> None:
        self.table = table
        self.titles = titles
        self._by_title: dict[str, list[str]] = defaultdict(list)
        self._by_folded_name: dict[str, list[str]] = defaultdict(list)
        self._by_folded_title: dict[str, list[str]] = defaultdict(list)
        for name, title in titles.items():
            self._by_folded_name[folded(name)].append(name)
            if title:
                self._by_title[title].append(name)
                self._by_folded_title[folded(title)].append(name)

    def by_name(self, text: str) -> list[str]:
        return [text] if text in self.titles else self._by_folded_name.get(folded(text), [])

    def is_title(self, text: str) -> bool:
        return text in self._by_title

    def candidates(self, text: str) -> list[str]:
        """The rows that the text fits best."""
        if text in self.titles:
            return [text]
        return self._by_title.get(text) or self.by_name(text) or self._by_folded_title.get(folded(text), [])

    def find(self, text: str) -> str:
        found = self.candidates(text)
        if len(found) > 1:
            raise BadValue(self.ambiguity(text, found))
        if not found:
            suggestion = did_you_mean(text[:100], self.titles)
            raise BadValue(f"table '{self.table}' has no row '{text:.100}'{suggestion}")
        return found[0]

    @staticmethod
    def ambiguity(text: str, found: list[str]) -> str:
        return f"'{text}' could be {' or '.join(found[:5])}; write the one that is meant"


def is_editable(type_: Type) -> bool:
    """Whether a cell can spell every value of this type."""
    return type_.items.kind in ("int", "bool", "row") or type_.kind == "text" or _is_list_of_text(type_)


def _is_list_of_text(type_: Type) -> bool:
    return type_.kind == "list" and type_.items.kind == "text"


def shown(value: Json, type_: Type) -> str | int:
    """What the cell holds. `none`, and an empty list or bag, leave it empty."""
    if value is None:
        return ""
    if type_.kind == "bag":
        copies = value["items"].items()
        if type_.items.kind == "row":
            return ", ".join(f"{item}: {count}" for item, count in copies)
        return printable(", ".join(item for item, count in copies for _ in range(count)))
    if type_.kind == "list":
        return printable(", ".join(_shown_item(item, type_.items) for item in value))
    if type_.kind == "bool":
        return "yes" if value else "no"
    return value if isinstance(value, int) else printable(value)


def _shown_item(value: Json, type_: Type) -> str:
    if value is None:
        return "none"
    if type_.kind == "text":
        return '"' + str(value).replace('"', '""') + '"'
    return f"[{shown(value, type_)}]" if type_.collection else str(shown(value, type_))


def parsed(text: str, type_: Type, tables: Mapping[str, RowNames]) -> Json:
    """The value that a cell's text means, as `Rules.tables` would give it. Raises `BadValue`."""
    if not is_editable(type_):
        raise BadValue(f"a sheet cannot change a {type_}; set it in a variant")
    if type_.item is None:
        return _single(text, type_, tables)
    items = _items(text, type_.item, tables)
    if type_.kind == "list":
        return [_single(item, type_.item, tables) for item in items]
    copies: Counter[str] = Counter()
    for item in items:
        name, count = _counted(item, type_.item, tables)
        value = _single(name, type_.item, tables)
        copies[value if isinstance(value, str) else str(value).lower()] += count
    if copies.total() > MAX_ITEMS:
        raise BadValue(f"a bag holds at most {MAX_ITEMS:,} items")
    return {"size": copies.total(), "items": dict(+copies)}


def _is_row(text: str, type_: Type, tables: Mapping[str, RowNames]) -> bool:
    return type_.kind == "row" and bool(tables[type_.table].candidates(text))


def _single(text: str, type_: Type, tables: Mapping[str, RowNames]) -> Json:
    if type_.optional and not text:
        return None
    if type_.kind == "text":
        return checked_text(text)
    if type_.optional and text.casefold() in _NOTHING and not _is_row(text, type_, tables):
        return None
    if not text:
        raise BadValue(f"this is empty, and needs {described(type_)}")
    if type_.kind == "row":
        return tables[type_.table].find(text)
    return whole_number(text) if type_.kind == "int" else yes_or_no(text)


def checked_text(text: str) -> str:
    """The text on one line, as the rule language needs it."""
    text = re.sub(r"[\t\r\n]+", " ", text)
    if printable(text) != text or "\ufffd" in text:
        raise BadValue(f"'{text:.100}' holds a control character or a damaged one; type it again")
    return text


def yes_or_no(text: str) -> bool:
    word = re.sub(r"^([01])[.,]0+$", r"\1", text.casefold())
    if word not in _YES | _NO:
        raise BadValue(f"'{text:.100}' is not yes or no")
    return word in _YES


def whole_number(text: str) -> int:
    plain = unicodedata.normalize("NFKC", text).replace("−", "-")
    if _THOUSANDS_OR_FRACTION.fullmatch(plain):
        digits = re.sub("[.,]", "", plain)
        raise BadValue(f"'{text}' could be {digits} or a number with decimals; write it without the mark")
    if grouped := _THOUSANDS.fullmatch(plain):
        digits = grouped[1].replace(grouped[2], "")
    elif _is_exact_exponent(plain):
        digits = str(int(Decimal(plain.replace(",", "."))))
    elif _WHOLE.fullmatch(plain):
        digits = re.split("[.,]", plain)[0]
    else:
        raise BadValue(f"'{text:.100}' is not a whole number")
    if len(digits) > 100 or abs(int(digits)) > MAX_NUMBER:
        raise BadValue(f"this number is over the limit of {MAX_NUMBER:,}")
    return int(digits)


def _is_exact_exponent(text: str) -> bool:
    """Whether it is a whole number like 1.40E+02. With fewer decimals than that, it may have been rounded."""
    found = re.fullmatch(r"[+-]?[0-9][.,]([0-9]{1,20})[Ee]\+?([0-9]{1,2})", text)
    return found is not None and len(found[1].rstrip("0")) <= int(found[2]) <= len(found[1])


def _items(text: str, item: Type, tables: Mapping[str, RowNames]) -> list[str]:
    if item.kind == "text":
        return _texts(text)
    if _is_row(text, item, tables):  # Its title may hold a comma.
        return [text]
    if text[:1] + text[-1:] in ("[]", "{}"):
        text = text[1:-1].strip()
    if text.casefold() in _NOTHING and not item.optional:
        return []
    if item.kind == "int" and (found := _THOUSANDS_IN_LIST.search(text)):
        raise BadValue(
            f"'{found[0]}' could be one number or two; leave the comma out, or put a space after it"
        )
    parts = [" ".join(part.split()) for part in re.split("[,;\n、，]", text)]
    parts = parts if parts[-1] else parts[:-1]
    if "" in parts:
        raise BadValue("an item is missing between the commas")
    if item.kind == "int" and (odd := next((p for p in parts if re.fullmatch("[0-9]+( [0-9]+)+", p)), None)):
        raise BadValue(f"'{odd:.100}' could be one number or several; put commas between the numbers")
    if len(parts) > MAX_ITEMS:
        raise BadValue(f"a list or bag holds at most {MAX_ITEMS:,} items")
    return parts


def _texts(text: str) -> list[str]:
    quoted = r'"((?:[^"]|"")*+)"'
    if text and not re.fullmatch(rf"{quoted}(?:\s*,\s*{quoted})*", text):
        raise BadValue('put each text in double quotes, with commas between them: "one", "two"')
    return [found.replace('""', '"') for found in re.findall(quoted, text)]


def _counted(text: str, item: Type, tables: Mapping[str, RowNames]) -> tuple[str, int]:
    """An item of a bag, and its number of copies."""
    if not _is_row(text, item, tables):
        for form in _COUNTED:
            if found := form.fullmatch(text[:1000]):
                if (count := whole_number(found["count"].strip())) < 0:
                    raise BadValue(f"'{text}' has fewer than no copies")
                return found["item"].strip(), count
    return text, 1


def described(type_: Type) -> str:
    """What to type in a cell of this type."""
    single = {"int": "a whole number", "bool": "yes or no", "text": "text"}
    if type_.item is None:
        return single.get(type_.kind, f"a row of '{type_.table}'") + ", or nothing" * type_.optional
    form = "'NAME: COPIES'" if type_.kind == "bag" and type_.item.kind == "row" else "items"
    return f"{form} with commas between them, each {described(type_.item.required)}"


def written(value: Json, type_: Type) -> str:
    """The value in the rule language."""
    if value is None:
        return "none"
    if type_.kind == "bag":
        items = (item if count == 1 else f"{item}: {count}" for item, count in value["items"].items())
        return f"{{{', '.join(items)}}}"
    if type_.kind == "list":
        return f"[{', '.join(written(item, type_.items) for item in value)}]"
    if type_.kind == "text":
        return show(tree.Text(Position("", 1, 1), (value,)))
    if type_.kind == "row":
        return "(assumed)" if value == "assumed" else str(value)
    return str(value).lower()
