"""What a change does, worded from its lines and not from its description, which says what was meant."""

from __future__ import annotations

from shogun_rules.render.rulebook.context import BookContext
from shogun_rules.render.rulebook.paraphrase import Paraphrase
from shogun_rules.syntax import tree
from shogun_rules.syntax.naming import name_of
from shogun_rules.validation.verdict import Validation


def in_plain_words(validation: Validation) -> list[list[str]]:
    """The lines for each of the playtest's `effects`. A change to a value has none."""
    stage = validation.playtest
    if not (stage and any(effect.node for effect in stage.effects)):
        return [[] for _ in stage.effects] if stage else []
    context = BookContext(stage.report.rules)
    routines = {name_of(node): node for node in context.ruleset.all(tree.Routine)}
    told = []
    for effect in stage.effects:
        node, host = effect.node, effect.change.name.partition(".")[0]
        if isinstance(node, tree.Hook):
            host = node.target[0].text
        elif isinstance(node, tree.Adjust):
            host = node.target.text
        elif isinstance(node, tree.Its):
            host = node.name.text
        steps = Paraphrase(context, node, routines.get(host)).steps(node) if node else ()
        told.append(["  " * step.depth + step.text for step in steps])
    return told
