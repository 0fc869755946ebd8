"""Everything that an expression can do to its operands, which are called a, b and c below."""

from __future__ import annotations

from enum import Enum


class Op(Enum):
    """An operator's value is its symbol in the rule language."""

    # These work out only the operands that they need.
    AND = "and"
    OR = "or"
    IF = "if"

    NOT = "not"
    EQUAL = "=="
    NOT_EQUAL = "!="
    LESS = "<"
    AT_MOST = "<="
    GREATER = ">"
    AT_LEAST = ">="

    ADD = "+"
    SUBTRACT = "-"
    MULTIPLY = "*"
    DIVIDE = "/"
    MODULO = "mod"
    ABS = "abs"
    MIN = "min"
    MAX = "max"

    CAST = "cast"
    """The same value under a wider type."""
    REQUIRE = "require"
    """The same value; a fault if it is none."""
    REQUIRE_ITEMS = "require_items"
    """The same list; a fault if any item is none."""

    # Making lists and bags.
    LIST = "list"
    RANGE = ".."
    REPEAT = "repeat"
    """b copies of a."""
    TO_BAG = "to_bag"
    MERGE = "merge"
    """One bag from a list of bags."""
    BAG_ADD = "bag_add"
    BAG_MULTIPLY = "bag_multiply"
    CONCATENATE = "concatenate"
    WITHOUT = "without"
    """a, less its first copy of each item of b."""
    TAKE = "take"
    """The first a items of b."""
    DISTINCT = "distinct"
    REVERSE = "reverse"

    # Reading lists and bags.
    SIZE = "size"
    FIRST = "first"
    LAST = "last"
    ITEM = "item"
    """Item b of a, counting from 1."""
    IN = "in"
    NOT_IN = "not in"
    CONTAINS = "contains"
    COPIES = "copies"
    """How often b is in a."""
    POSITION = "position"
    """Where a first stands in b."""
    MIN_OF = "min_of"
    MAX_OF = "max_of"

    # Tables and graphs.
    COLUMN = "column"
    """The cell of column a for row b."""
    NEIGHBOURS = "neighbours"
    """The places that graph a links to place b."""
    DISTANCE = "distance"
    """The fewest links on graph a from b to c."""

    # Players. Where one of these needs the list of players, that is its last operand.
    PLAYER_COUNT = "player_count"
    SEATED = "seated"
    """The list b; a fault unless it has a items."""
    CLOCKWISE = "clockwise"
    LEFT_OF = "left_of"
    RIGHT_OF = "right_of"

    # An audience is a number with a bit for each player.
    AUDIENCE_OF = "audience_of"
    """Of one player, or of none."""
    AUDIENCE_OF_ALL = "audience_of_all"
    AUDIENCE_UNION = "audience_union"

    SLOT = "slot"
    """Which cell a is, rather than what it holds."""

    # Only the lowered form has these.
    BOUNDED = "bounded"
    """The same number; a fault if it is beyond the limit of numbers."""
    LIMITED = "limited"
    """The same list; a fault if it is beyond the limit of items."""
    WITHIN = "within"
    """Whether b is from a to c."""
    HAS_ITEMS = "has_items"
    DISTANCES = "distances"
    """The fewest links on graph a from b to each place."""
    REST = "rest"
    """All but the first item."""


class Reduction(Enum):
    """What a loop within an expression makes of its values."""

    LIST = "list"
    JOIN = "join"
    """The values are lists or bags, and are put end to end."""
    SUM = "sum"
    COUNT = "count"
    ANY = "any"
    ALL = "all"
    FIRST = "first"
    SORTED = "sorted"
    HIGHEST = "highest"
    LOWEST = "lowest"
