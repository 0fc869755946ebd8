"""Running the scenarios of the shipped games, and of house rules for them."""

from shogun_rules.overlay.layering import overlay
from shogun_rules.sources.finding import gather
from shogun_rules.validation.scenarios import Scenarios


def laid(source, variants=()):
    return overlay(gather(source, variants, ()))


def not_passed(source, variants=()):
    """The status of each scenario that failed, went stale or was skipped."""
    results = Scenarios(laid(source, variants))
    return {result.name: result.status for result in results if result.status != "passed"}


def house_rule(folder, game, lines):
    path = folder / "house.rules"
    path.write_text(f'variant house of {game} "A house rule"\n{lines}\n', encoding="utf-8")
    return path
