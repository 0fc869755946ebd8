"""The shape of the source: which way imports go, what it may know, and what is packaged."""

import ast
import re
import tomllib
from graphlib import TopologicalSorter
from pathlib import Path

ROOT = Path(__file__).parent.parent
PACKAGE = ROOT / "src" / "shogun_rules"
LAYERS = [
    {"errors", "words", "cache", "grammar", "rulesets"},
    {"syntax"},
    {"sources"},
    {"overlay"},
    {"checker"},
    {"compiler"},
    {"engine"},
    {"validation", "lab", "adapters"},
    {"render"},
    {"cli"},
    {"__main__"},
]
LEVEL = {name: level for level, names in enumerate(LAYERS) for name in names}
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


def test_no_modules_import_each_other_on_loading():
    graph = {module: set(imports(tree.body)) & MODULES.keys() for module, tree in MODULES.items()}

    assert set(TopologicalSorter(graph).static_order()) == set(MODULES)


def test_the_source_knows_no_game():
    files = [path for path in PACKAGE.rglob("*.*") if "__pycache__" not in path.parts]

    found = {str(path): re.findall(GAME_WORDS, path.read_text(encoding="utf-8").lower()) for path in files}

    assert {path: words for path, words in found.items() if words} == {}


def test_every_package_goes_into_the_wheel():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]

    on_disk = {name_of(path) for path in PACKAGE.rglob("__init__.py")}

    assert set(listed) == on_disk | {"shogun_rules.grammar", "shogun_rules.rulesets"}
