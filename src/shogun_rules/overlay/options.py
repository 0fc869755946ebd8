"""Adding, replacing and removing the options of rules, and removing their conditions."""

from __future__ import annotations

from collections.abc import Iterator

from attrs import evolve

from shogun_rules.overlay.builder import Action, Item, OverlayBuilder, RowItem, Verb
from shogun_rules.syntax import tree
from shogun_rules.syntax.naming import action_name, dotted, kind_of, label, name_of
from shogun_rules.syntax.source import Position, SourceError
from shogun_rules.syntax.walk import edited, steps


def index_actions(builder: OverlayBuilder, rule: Item, inside: tree.Node) -> None:
    """Make the options and choices that are written inside a rule, or one of its options, addressable."""
    for step in steps(inside):
        if step is not inside and isinstance(step, tree.Option | tree.Choose):
            _enter(builder, Action(step, action_name(step), rule, step.at))


def forget_inside(builder: OverlayBuilder, rule: Item, node: tree.Node, at: Position) -> None:
    """A rule or option is going, and with it the actions that are written inside it."""
    inner = [step for step in steps(node) if step is not node and isinstance(step, tree.Option | tree.Choose)]
    places = {step.at for step in inner}
    for name in dict.fromkeys(map(action_name, inner)):
        builder.budget.spend(len(rule.actions.get(name, ())) / 20, at)
        for action in rule.actions.get(name, ()):
            if action.alive and action.written_at in places:
                builder.drop(action, at, by_name=False)
                if action.node.at != action.written_at:
                    forget_inside(builder, rule, action.node, at)


def add_option(builder: OverlayBuilder, added: tree.AddedOption, owner: RowItem | None) -> None:
    rule, option = _find_rule(builder, added.rule), _option(added)
    name = f"{added.rule.text}.{option.name.text}"
    for first in rule.actions.get(option.name.text, ()):
        if first.alive and first.added is not None:
            raise builder.duplicate(label("option", name), added.at, first.node.at)
    # An added option outlives a replacement of its rule, so it is not claimed as a part of that rule.
    builder.claim(("option", added.rule.text, option.name.text), "add", label("option", name), added.at)
    action = Action(option, option.name.text, rule, option.at, builder.order, added.private, owner)
    _enter(builder, action)
    index_actions(builder, rule, option)
    if owner:
        owner.members.append(action)
    builder.record("add", "option", name, added.at, None, option)


def replace_option(builder: OverlayBuilder, added: tree.AddedOption, at: Position) -> None:
    option = _option(added)
    for action in _find_actions(builder, (added.rule, option.name), tree.Option):
        name = _claim(builder, action, "replace", at)
        builder.record("replace", "option", name, at, action.node, option)
        forget_inside(builder, action.rule, action.node, at)
        action.node = option
        index_actions(builder, action.rule, option)


def remove_option(builder: OverlayBuilder, remove: tree.Remove) -> None:
    if len(remove.target) > 2:
        raise SourceError(remove.target[0].at, "write 'remove option RULE.OPTION'")
    actions = _find_actions(builder, remove.target, tree.Option)
    # A replaced rule may spell out an option that used to be added to it. Then only the old one goes.
    for action in [action for action in actions if action.added is not None] or actions:
        name = _claim(builder, action, "remove", remove.at)
        builder.record("remove", "option", name, remove.at, action.node, None)
        forget_inside(builder, action.rule, action.node, remove.at)
        builder.drop(action, remove.at, by_name=True)


def remove_require(builder: OverlayBuilder, remove: tree.Remove) -> None:
    if len(remove.target) not in (2, 3):
        raise SourceError(remove.target[0].at, "write 'remove require RULE.OPTION.NAME'")
    actions = _find_actions(builder, remove.target[:-1], tree.Option, tree.Choose)
    wanted = remove.target[-1]
    key = (*actions[0].key, wanted.text)
    name = ".".join(key[1:])
    hooks = builder.hooks_on.get(".".join(key[1:3]), [])
    holders: list[Action | Item] = [*actions, *(hook for hook in hooks if hook.alive)]
    holding = [(holder, line) for holder in holders for line in _requires(holder)]
    builder.budget.spend(sum(1 + len(getattr(holder.node, "body", ())) for holder in holders) / 10, remove.at)
    found = [(holder, line) for holder, line in holding if line.name.text == wanted.text]
    if not found:
        suggestion = builder.suggest(wanted.text, (line.name.text for _, line in holding))
        raise builder.missing(key, label("require", name), wanted.at, suggestion)
    builder.claim(key, "remove", label("require", name), remove.at, actions[0].owner)
    for holder, line in found:
        if isinstance(holder, Item) and holder.node.private and holder.layer != builder.layer:
            raise builder.private(label("require", name), wanted.at, holder.node.at)
        builder.record("remove", "require", name, remove.at, line, None)
        assert isinstance(holder.node, tree.Option | tree.Choose | tree.Hook)
        body = tuple(other for other in holder.node.body if other is not line)
        holder.node = evolve(holder.node, body=body)
    builder.note_removal(key, remove.at, by_name=True)


def built_routine(builder: OverlayBuilder, rule: Item) -> tree.Declaration:
    """The rule with its options as they now stand, the added ones at the end of its menu."""
    actions = [action for same_name in rule.actions.values() for action in same_name]
    current = {action.written_at: action for action in actions}
    added = sorted((a for a in actions if a.alive and a.added is not None), key=lambda a: a.added or ())
    menus = [step for step in steps(rule.node, skip_inside=tree.Option) if isinstance(step, tree.Menu)]
    if len(menus) != 1:
        what = label(kind_of(rule.node), name_of(rule.node))
        count = f"{len(menus)} menus; give each menu a rule of its own" if menus else "no menu"
        for action in added:
            builder.fault(
                action.node.at,
                f"option '{action.name}' cannot be added: "
                f"{what} at {builder.place(rule.node.at)} has {count}",
            )
        added = []
    elif builder.layers.of(rule.node.at):
        # A replacement's own option takes the place of one that was added to the rule that it replaces.
        own, earlier = (
            {option.name.text for option in menus[0].options},
            builder.layers.lineages[builder.layers.of(rule.node.at)],
        )
        earlier -= {builder.layers.of(rule.node.at)}
        added = [a for a in added if a.name not in own or builder.layers.of(a.written_at) not in earlier]

    def edit(step: tree.Node) -> tree.Node | None:
        if added and step is menus[0]:
            more = tuple(action.node for action in added if isinstance(action.node, tree.Option))
            return evolve(menus[0], options=menus[0].options + more)
        if isinstance(step, tree.Option | tree.Choose) and (action := current.get(step.at)):
            return action.node if action.alive else None
        return step

    return edited(rule.node, edit)


def check_menus(builder: OverlayBuilder, declaration: tree.Declaration) -> None:
    for menu in steps(declaration):
        if not isinstance(menu, tree.Menu):
            continue
        if not menu.options:
            builder.fault(menu.at, "this menu has no options left, so the player could not answer it")
        seen: dict[str, tree.Option] = {}
        for option in menu.options:
            first = seen.setdefault(option.name.text, option)
            if first is not option:
                one, other = sorted((first.at, option.at), key=builder.layers.of)
                builder.report(builder.duplicate(label("option", option.name.text), other, one))


def _option(added: tree.AddedOption) -> tree.Option:
    option = added.option
    return evolve(
        option, description=option.description or added.description, assumed=option.assumed or added.assumed
    )


def _enter(builder: OverlayBuilder, action: Action) -> None:
    action.rule.actions.setdefault(action.name, []).append(action)
    builder.rules_with_action[action.name][action.rule] = None
    builder.undo_removal(action.key)


def _requires(holder: Action | Item) -> Iterator[tree.Require]:
    return (line for line in getattr(holder.node, "body", ()) if isinstance(line, tree.Require))


def _claim(builder: OverlayBuilder, action: Action, verb: Verb, at: Position) -> str:
    name = ".".join(action.key[1:])
    builder.claim(action.key, verb, label("option", name), at, action.owner or action.rule.owner)
    builder.claim(("option", *action.key[1:]), verb, label("option", name), at)
    return name


def _find_rule(builder: OverlayBuilder, name: tree.Name) -> Item:
    rule = builder.target(("name", name.text), "rule", name.at)
    if kind_of(rule.node) not in ("rule", "phase"):
        raise SourceError(
            name.at, f"{label(kind_of(rule.node), name.text)} is not a rule, so it has no options"
        )
    return rule


def _find_actions(builder: OverlayBuilder, path: tree.Path, *kinds: type[tree.Node]) -> list[Action]:
    """Every action of that name in one rule, which a bare name must be enough to find."""
    name = path[-1]

    def fitting(rule: Item, text: str) -> list[Action]:
        return [a for a in rule.actions.get(text, ()) if rule.alive and a.alive and isinstance(a.node, kinds)]

    if len(path) == 2:
        rules = [_find_rule(builder, path[0])]
    else:
        rules = list(builder.rules_with_action.get(name.text, ()))
    builder.budget.spend(sum(len(rule.actions.get(name.text, ())) for rule in rules) / 4, name.at)
    having = [rule for rule in rules if fitting(rule, name.text)]
    visible = [rule for rule in having if not rule.node.private or rule.layer == builder.layer]
    if len(visible) > 1:
        choices = " or ".join(f"'{name_of(rule.node)}.{name.text}'" for rule in visible[:5])
        raise SourceError(name.at, f"more than one rule has an option '{name.text}'; write {choices}")
    if not having:
        near = rules if len(path) == 2 else builder.visible("name")
        known = (text for rule in near for text in rule.actions if fitting(rule, text))
        key = ("name", name_of(rules[0].node) if rules else "", name.text)
        raise builder.missing(key, label("option", dotted(path)), name.at, builder.suggest(name.text, known))
    if not visible:
        raise builder.private(label("rule", name_of(having[0].node)), name.at, having[0].node.at)
    actions = fitting(visible[0], name.text)
    for action in actions:
        if action.private and builder.layers.of(action.written_at) != builder.layer:
            raise builder.private(label("option", dotted(path)), name.at, action.written_at)
    return actions
