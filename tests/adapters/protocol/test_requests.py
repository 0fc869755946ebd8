import io
import json
import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

from shogun_rules.adapters.protocol import lines, server
from shogun_rules.adapters.protocol.session import METHODS
from support.protocol import SCHEMA, Client, validator
from support.settings import budget

ABOUT = b'{"id": "next", "method": "about"}\n'


def served(source):
    sink = io.BytesIO()
    server.serve(Client().session, source, sink)
    return [json.loads(line) for line in sink.getvalue().splitlines()]


BAD_LINES = {
    "empty": (b"", "bad_json"),
    "words": (b"hello", "bad_json"),
    "cut off": (b'{"method": "abo', "bad_json"),
    "two in one": (b'{"method": "about"}{"method": "about"}', "bad_json"),
    "latin-1": (b'{"method": "\xe9"}', "bad_json"),
    "utf-16": ('{"method": "about"}'.encode("utf-16"), "bad_json"),
    "nan": (b'{"id": NaN, "method": "about"}', "bad_json"),
    "infinite": (b'{"id": 1e999, "method": "about"}', "bad_json"),
    "long number": (b'{"id": ' + b"9" * 100_000 + b"}", "bad_json"),
    "key twice": (b'{"method": "about", "method": "list"}', "bad_json"),
    "open string": (b'"' + b'\\"' * 500_000, "bad_json"),
    "deep lists": (b"[" * 1_000_000, "too_large"),
    "deep objects": (b'{"a":' * 21 + b"1" + b"}" * 21, "too_large"),
    "wide": (b"[" + b"0," * 1_000_000 + b"0]", "too_large"),
    "list": (b"[]", "bad_request"),
    "null": (b"null", "bad_request"),
    "no method": (b"{}", "bad_request"),
    "odd id": (b'{"id": {}, "method": "about"}', "bad_request"),
    "odd method": (b'{"method": ["about"]}', "bad_request"),
    "private method": (b'{"method": "__init__"}', "unknown_method"),
    "half a character": (b'{"method": "\\ud800"}', "unknown_method"),
    "self": (b'{"method": "about", "params": {"self": 1}}', "bad_request"),
    "undo for nobody": (b'{"method": "undo", "params": {"game": "g1"}}', "bad_request"),
}


@pytest.mark.parametrize("case", BAD_LINES)
def test_a_bad_line_gets_one_error_and_the_next_is_served(case):
    line, kind = BAD_LINES[case]
    bad, good = served(io.BytesIO(line + b"\n" + ABOUT))
    assert (bad["id"], bad["error"]["kind"]) == (None, kind)
    assert (good["id"], good["result"]["protocol"]) == ("next", 1)


class Flood(io.RawIOBase):
    """A line of this many bytes, and then a request. It is never in memory as a whole."""

    def __init__(self, size):
        self.head, self.left, self.tail = io.BytesIO(b'{"id": 7, "x": "'), size, io.BytesIO(b"\n" + ABOUT)

    def readable(self):
        return True

    def readinto(self, buffer):
        if count := self.head.readinto(buffer):
            return count
        count = min(self.left, len(buffer))
        buffer[:count] = b"a" * count
        self.left -= count
        return count or self.tail.readinto(buffer)


def test_an_oversized_line_is_never_held():
    tracemalloc.start()
    try:
        bad, good = served(io.BufferedReader(Flood(20 * lines.MAX_LINE_BYTES), 1 << 16))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert (bad["id"], bad["error"]["kind"], good["id"]) == (7, "too_large", "next")
    assert peak < 3 * lines.MAX_LINE_BYTES


@pytest.mark.parametrize("end", [b"\n", b""])
def test_the_longest_line_is_served_and_one_more_byte_is_not(end):
    for spare, key in ((0, "result"), (1, "error")):
        (reply,) = served(io.BytesIO(ABOUT.strip().ljust(lines.MAX_LINE_BYTES + spare) + end))
        assert key in reply


def test_what_other_systems_write_is_understood():
    line = '{"id": "局", "method": "new_game", "params": {"rules": "edo", "players": 2.0, "seed": null}}'
    (reply,) = served(io.BytesIO(f"\ufeff{line}\r\n".encode()))
    assert (reply["id"], reply["result"]["players"]) == ("局", ["p1", "p2"])


def test_brackets_inside_a_string_are_not_nesting():
    assert Client().error("loads", save='\\"[{,' * 50_000)["kind"] == "save"


@pytest.mark.parametrize("request_id", [0, -3, 2**70, 0.5, "", 'a"\n\u2028', None])
@pytest.mark.parametrize("method", ["about", "nonsense"])
def test_the_id_is_echoed(request_id, method):
    assert Client().send(json.dumps({"method": method, "id": request_id}).encode())["id"] == request_id


def test_a_leading_id_is_echoed_even_from_a_broken_line():
    assert Client().send(b'{"id": "a7", "method": "\xff')["id"] == "a7"


@pytest.mark.parametrize(
    ("request_", "words"),
    [
        ({"method": "aply"}, "did you mean 'apply'"),
        ({"method": "view", "params": {"game": "g1", "playr": "p1"}}, "did you mean 'player'"),
        ({"method": "view", "params": {"game": "g1"}}, "needs 'player'"),
        ({"method": "status", "game": "g1"}, "it takes id, method, params"),
        ({"method": "new_game", "params": {"players": True}}, "'players' must be a whole number"),
        ({"method": "new_game", "params": {"players": 2}}, "name the 'rules'"),
    ],
)
def test_a_slip_is_explained(request_, words):
    assert words in Client().send(json.dumps(request_).encode())["error"]["message"]


def test_the_schema_is_one_and_has_every_method():
    Draft202012Validator.check_schema(SCHEMA)
    listed = [option["$ref"] for option in SCHEMA["$defs"]["request"]["oneOf"]]
    assert listed == [f"#/$defs/{method}_request" for method in METHODS]
    assert all(f"{method}_result" in SCHEMA["$defs"] for method in METHODS)


GOOD = {
    "tokens": ["x"],
    "name": "Ann",
    "bot": "random",
    "game": "g1",
    "player": "p1",
    "action": "bet",
    "save": "",
    "players": 2,
}
KEYS = [*GOOD, "rules", "variants", "seed", "chance", "since", "start", "other"]
VALUES = [None, True, 0, 2, 2.0, 2.5, -1, "", "12", "manual", "kuhn_poker", [], ["x"], [1], {}]


@pytest.mark.parametrize("method", METHODS)
def test_the_server_refuses_exactly_the_params_that_the_schema_refuses(method):
    call, schema = Client("kuhn_poker"), validator(f"{method}_request")
    call("new_game", players=2)
    takes = SCHEMA["$defs"][f"{method}_request"]["properties"]["params"]
    good = {key: GOOD[key] for key in takes.get("required", [])}
    changed = [good | {key: value} for key in [*KEYS, *takes["properties"]] for value in VALUES]
    lacking = [{key: good[key] for key in good if key != gone} for gone in good]
    for params in [good, *changed, *lacking, *VALUES]:
        request = {"method": method, "params": params}
        kind = (
            json.loads(server.answer(call.session, json.dumps(request).encode())).get("error", {}).get("kind")
        )
        assert kind != "internal", request
        assert (kind == "bad_request") != schema.is_valid(request), request


ANY = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.sampled_from([*GOOD.values()]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=4),
    max_leaves=6,
)
REQUESTS = st.fixed_dictionaries({"method": st.sampled_from([*METHODS])}, optional={"id": ANY, "params": ANY})


@settings(max_examples=budget(50, 3000))
@given(st.lists(st.binary() | REQUESTS.map(lambda request: json.dumps(request).encode()), max_size=4))
def test_any_lines_get_one_well_formed_reply_each(sent):
    replies = served(io.BytesIO(b"".join(line.replace(b"\n", b" ") + b"\n" for line in sent)))
    assert len(replies) == len(sent)
    for reply in replies:
        validator("reply").validate(reply)
        assert reply.get("error", {}).get("kind") != "internal"
