"""The parts of an option's name in the figures: `rule.option`, or `rule.option argument`.

The rule may be a hook, whose name has a space of its own.
"""


def action_of(option: str) -> str:
    """The name of its actions."""
    return option.rpartition(".")[2].partition(" ")[0]


def is_one_value(option: str) -> bool:
    """Whether it names one of the option's arguments too."""
    return " " in option.rpartition(".")[2]
