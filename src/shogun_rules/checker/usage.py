"""Names that nothing uses, and those that a variant uses again or gives another form."""

from __future__ import annotations

from shogun_rules.checker.context import CheckContext, Symbol
from shogun_rules.errors import Diagnostic
from shogun_rules.syntax import tree
from shogun_rules.syntax.naming import kind_of, label, name_of
from shogun_rules.syntax.printer import show


def unused(context: CheckContext, symbols: list[Symbol]) -> list[Diagnostic]:
    last = len(context.layers.lineages) - 1
    warnings = []
    for symbol in symbols:
        node, kind = symbol.declaration, kind_of(symbol.declaration)
        # A variant's author can do nothing about another layer's private parts.
        if symbol.used or kind in ("fixture", "table") or (node.private and symbol.home != last):
            continue
        how = "; list it in 'round', or place it 'after' another" if kind == "phase" else ""
        message = f"nothing uses the {label(kind, name_of(node))}{how}"
        warnings.append(context.files[node.at.file].diagnostic(node.at, message, "warning"))
    return warnings


def changed_parameters(context: CheckContext) -> list[Diagnostic]:
    """What may lie behind faults in lines that the variant's author never wrote."""
    warnings = []
    for change in context.ruleset.changes:
        old, new = change.before, change.after
        if (
            isinstance(old, tree.Routine)
            and isinstance(new, tree.Routine)
            and old.parameters != new.parameters
        ):
            form = f"{old.name.text}({', '.join(map(show, old.parameters))})"
            message = f"this changes the parameters, and other rules may expect {form}"
            warnings.append(context.files[new.at.file].diagnostic(new.name.at, message, "warning"))
    return warnings


def namesakes(context: CheckContext, symbols: list[Symbol]) -> list[Diagnostic]:
    """A warning for each. One that its own variant never uses was meant as a change, and is an error."""
    idle = {symbol.declaration.at for symbol in symbols if not symbol.used}
    idle -= {info.declaration.at for info in context.tables.values() if info.rows_named}
    warnings = []
    for own, other in context.ruleset.namesakes:
        exists = f"{label(kind_of(other), name_of(other))} already exists, at {context.place(other.at)}"
        change = "'set'" if kind_of(other) == "const" else "'replace'"
        if own.at in idle:
            context.report(own.at, f"{exists}; use {change} to change it")
        else:
            message = f"{exists}, and stays as it is; use {change} to change it, or give this another name"
            warnings.append(context.files[own.at.file].diagnostic(own.at, message, "warning"))
    return warnings
