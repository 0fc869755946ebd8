import json
import os
import subprocess
import sys

import pytest
from click.testing import CliRunner

from shogun_rules.cli import main
from support.protocol import SCHEMA


def test_each_reply_comes_before_the_next_request_in_any_locale():
    command = [sys.executable, "-m", "shogun_rules", "protocol", "tic_tac_toe"]
    environment = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONUNBUFFERED": ""}
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, env=environment) as process:

        def ask(line):
            process.stdin.write(line + b"\n")
            process.stdin.flush()
            return json.loads(process.stdout.readline())

        assert ask(b"\xff\xfe")["error"]["kind"] == "bad_json"
        reply = ask('{"id": "ход", "method": "new_game", "params": {"players": 2}}'.encode())
        assert (reply["id"], reply["result"]["to_act"]) == ("ход", ["p1"])
        assert process.communicate() == (b"", b"")
    assert process.returncode == 0


def test_the_schema_is_printed():
    done = CliRunner().invoke(main, ["protocol", "--schema"])
    assert (done.exit_code, json.loads(done.stdout)) == (0, SCHEMA)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["sengi"], "did you mean 'senji'"),
        (["--variant", "short_game"], "needs RULES"),
        (["--search-path", "no such folder"], "no such folder"),
    ],
)
def test_wrong_usage_is_refused_before_any_request(arguments, words):
    done = CliRunner().invoke(main, ["protocol", *arguments], input='{"method": "about"}\n')
    assert (done.exit_code, done.stdout) == (2, "")
    assert words in done.stderr
