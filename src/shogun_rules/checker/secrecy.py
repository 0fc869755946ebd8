"""The two ways of giving a secret away that are errors. `audiences` finds the others, as warnings."""

from __future__ import annotations

from shogun_rules.checker import typed
from shogun_rules.checker.audiences.clauses import is_everyone
from shogun_rules.checker.context import CheckContext
from shogun_rules.checker.operations import Op
from shogun_rules.checker.types import default_of


class Secrecy:
    def __init__(self, context: CheckContext) -> None:
        self._context = context
        self._read_by: dict[typed.Function, list[typed.Variable]] = {}

    def check_skips(self) -> None:
        for node in (
            node for function in self._context.functions for node in typed.walk_statements(*function.body)
        ):
            if isinstance(node, typed.Ask) and node.skip_if_forced:
                tests = [condition.test for option in node.options for condition in option.conditions]
                lists = [parameter for option in node.options for parameter in option.parameters]
                if secrets := self._secrets(*tests, *lists):
                    leak = f"skipping this would tell the table about '{secrets[0].name}', which is secret"
                    self._context.report(node.at, f"{leak}; leave out 'skip if forced'")

    def check_rolls(self) -> None:
        """What chance gives a local is told to everyone, so it must not become a secret."""
        for function in self._context.functions:
            nodes = list(typed.walk_statements(*function.body)) if "chance" in function.effects else []
            rolls = (node.target for node in nodes if isinstance(node, typed.Roll))
            rolled = {target.local for target in rolls if isinstance(target, typed.Read)}
            for node in nodes if rolled and not function.for_scenarios else ():
                if secret := _secret_made_of(node, rolled):
                    leak = f"everyone is told what chance gives a local, so this gives away '{secret.name}'"
                    cure = "'draw', 'roll' or 'pick' straight into secret state, or else into public state"
                    self._context.report(node.at, f"{leak}. Use {cure}")

    def _secrets(self, *roots: typed.Node) -> list[typed.Variable]:
        nodes = list(typed.walk(*roots))
        only_sized = {n.operands[0] for n in nodes if isinstance(n, typed.Operation) and n.op is Op.SIZE}
        found = []
        for node in nodes:
            if isinstance(node, typed.Apply):
                found += self._secrets_of_def(node.function)
            elif isinstance(node, typed.Cell) and node.variable.secret:
                public = node in only_sized and is_everyone(node.variable.size_seers)
                if not public:
                    found.append(node.variable)
        return list(dict.fromkeys(found))

    def _secrets_of_def(self, function: typed.Function) -> list[typed.Variable]:
        """Takes the defs that it uses first, without recursion, since their chain may be of any length."""
        pending = [function]
        while pending:
            current = pending.pop()
            if current not in self._read_by:
                used = (node.function for node in typed.walk(*current.body) if isinstance(node, typed.Apply))
                if waiting := [other for other in used if other not in self._read_by]:
                    pending += [current, *waiting]
                else:
                    self._read_by[current] = self._secrets(*current.body)
        self._context.spend(len(self._read_by[function]) / 10, function.at)
        return self._read_by[function]


def _secret_made_of(node: typed.Node, known: set[typed.Local]) -> typed.Variable | None:
    def is_known(value: typed.Node | None) -> bool:
        if isinstance(value, typed.Operation):
            return any(map(is_known, value.operands))
        return isinstance(value, typed.Read) and value.local in known

    match node:
        case typed.Move(source=source, destination=cell) if source.variable.secret and is_known(node.what):
            pass
        case typed.Assign(value=typed.Operation(op=Op.ADD | Op.SUBTRACT | Op.WITHOUT)):
            return None
        case typed.Assign(target=typed.Cell() as cell) if is_known(node.value):
            pass
        case typed.Assign(target=typed.Cell() as cell, value=typed.Literal(value=mark)) if any(
            map(is_known, cell.indexes)
        ):
            if mark == default_of(cell.variable.type):
                return None
        case _:
            return None
    return cell.variable if cell.variable.secret else None
