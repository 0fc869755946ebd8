"""The shape of the source: which way imports go, what it may know, and what is packaged."""

import ast
import re
import tomllib
from graphlib import TopologicalSorter
from pathlib import Path

from shogun_rules import Game, Rules
from shogun_rules.engine import api
from shogun_rules.engine.inspector import testing

ROOT = Path(__file__).parent.parent
PACKAGE = ROOT / "src" / "shogun_rules"
LAYERS = [
    {"errors", "words", "cache", "interrupts", "grammar", "rulesets"},
    {"syntax"},
    {"sources"},
    {"overlay"},
    {"checker"},
    {"compiler"},
    {"engine"},
    {"native"},
    {"lab"},
    {"validation"},
    {"table", "editor"},
    {"render", "sheets"},
    {"adapters"},
    {"server"},
    {"cli"},
    {"__main__"},
]
LEVEL = {name: level for level, names in enumerate(LAYERS) for name in names}
TOOLS = {"validation", "lab", "table", "adapters", "render", "sheets", "server", "editor", "cli"}
OPEN_TO_TOOLS = {"shogun_rules.engine.api", "shogun_rules.engine.saves.recordings"}
OPEN_TO_VALIDATION = {*OPEN_TO_TOOLS, "shogun_rules.engine.inspector.testing"}
GAME_WORDS = r"senji|\bedo\b|province|samurai|\bryo\b|honou?r|hanafuda|governor|merchant|fortress|kuhn"


def name_of(path):
    return ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__")


MODULES = {name_of(path): ast.parse(path.read_text(encoding="utf-8")) for path in PACKAGE.rglob("*.py")}


def imports(nodes):
    for node in nodes:
        if isinstance(node, ast.ImportFrom):
            assert not node.level, "imports are absolute"
            names = [f"{node.module}.{alias.name}" for alias in node.names]
            yield from (name if name in MODULES else node.module for name in names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def test_a_package_imports_only_from_those_before_it():
    against = []
    for module, tree in MODULES.items():
        for imported in imports(ast.walk(tree)):
            if module != "shogun_rules" and imported.partition(".")[0] == "shogun_rules":
                own, other = module.split(".")[1], imported.partition(".")[2].partition(".")[0]
                if own != other and LEVEL.get(other, len(LAYERS)) >= LEVEL[own]:
                    against.append(f"{module} imports {imported}")

    assert against == []


def tools():
    return {name: tree for name, tree in MODULES.items() if TOOLS.intersection(name.split(".")[1:2])}


def test_tools_import_neither_the_compiler_nor_the_insides_of_the_engine():
    against = []
    for module, tree in tools().items():
        allowed = OPEN_TO_VALIDATION if module.startswith("shogun_rules.validation") else OPEN_TO_TOOLS
        for imported in imports(ast.walk(tree)):
            if re.match(r"shogun_rules\.(compiler|engine)\b", imported) and imported not in allowed:
                against.append(f"{module} imports {imported}")

    assert against == []


def private_names(class_):
    """Its private methods and slots, and the private attributes that its methods set."""
    (node,) = (
        node
        for node in MODULES[class_.__module__].body
        if isinstance(node, ast.ClassDef) and node.name == class_.__name__
    )
    assigned = (
        n.attr for n in ast.walk(node) if isinstance(n, ast.Attribute) and isinstance(n.ctx, ast.Store)
    )
    return {name for name in (*vars(class_), *assigned) if re.fullmatch(r"_[a-z_]*[a-z]", name)}


def test_tools_touch_nothing_private_of_the_engine():
    offered = [getattr(module, name) for module in (api, testing) for name in module.__all__]
    classes = [base for c in offered if isinstance(c, type) for base in c.__mro__]
    classes = [c for c in classes if c.__module__ in MODULES and not issubclass(c, tuple)]
    assert {Game, Rules} < set(classes)
    private = set().union(*map(private_names, classes))
    against = []
    for module, tree in tools().items():
        for node in ast.walk(tree):
            is_private = isinstance(node, ast.Attribute) and node.attr in private
            # The bots' `Turn` is not the engine's, though it too has a `_game`.
            if is_private and ast.unparse(node.value) != "self" and ast.unparse(node) != "turn._game":
                against.append(f"{module} touches {ast.unparse(node)}")

    assert against == []


def test_no_modules_import_each_other_even_late_or_only_for_types():
    graph = {module: set(imports(ast.walk(tree))) & MODULES.keys() for module, tree in MODULES.items()}

    assert set(TopologicalSorter(graph).static_order()) == set(MODULES)


def test_the_source_knows_no_game():
    files = [path for path in PACKAGE.rglob("*.*") if "__pycache__" not in path.parts]

    found = {str(path): re.findall(GAME_WORDS, path.read_text(encoding="utf-8").lower()) for path in files}

    assert {path: words for path, words in found.items() if words} == {}


def test_every_package_goes_into_the_wheel():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]

    on_disk = {name_of(path) for path in PACKAGE.rglob("__init__.py")}

    assert set(listed) == on_disk | {"pytest_shogun_rules", "shogun_rules.grammar", "shogun_rules.rulesets"}
