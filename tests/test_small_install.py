"""The engine, the table and its bots need only attrs, cattrs and lark."""

import os
import subprocess
import sys

PROGRAM = """
import sys

INSTALLED = {"shogun_rules", "attr", "attrs", "cattrs", "typing_extensions", "lark", *sys.stdlib_module_names}

class OnlyThose:
    def find_spec(self, name, path, target=None):
        if name.partition(".")[0] not in INSTALLED and not name.startswith("_"):
            raise ModuleNotFoundError(name)

sys.meta_path.insert(0, OnlyThose())

import shogun_rules as sr
from shogun_rules.table import Table

table = Table(sr.load("kuhn_poker").new_game(2), {"p2": "ismcts:5"})
table.act("p1", table.update("p1")["prompt"]["options"][0]["token"])
table.set_bot("p1", "greedy")
table.run_bots()
print(Table.loads(table.dumps()).update(None)["events"][-1]["kind"], flush=True)

import shogun_rules.cli
"""


def test_a_table_plays_and_is_stored_and_the_commands_say_what_they_lack():
    environment = os.environ | {"SHOGUN_RULES_CACHE": ""}  # So that the rules are parsed and compiled.

    done = subprocess.run(
        [sys.executable, "-c", PROGRAM], env=environment, capture_output=True, text=True, check=False
    )

    assert done.stdout == "ended\n", done.stderr
    assert done.stderr == 'The commands need the full install. In the checkout, run: pip install "."\n'
