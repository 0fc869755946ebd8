"""A client of the protocol that checks every request and reply against the published schema."""

import json
from functools import cache

from jsonschema import Draft202012Validator

from shogun_rules.adapters.protocol import server
from shogun_rules.adapters.protocol.registry import RulesRegistry
from shogun_rules.adapters.protocol.session import Session

SCHEMA = json.loads(server.schema())


def closed(schema):
    """The schema leaves replies open for later releases, but today's must have no key that it lacks."""
    if isinstance(schema, list):
        return [closed(part) for part in schema]
    if not isinstance(schema, dict):
        return schema
    inner = {key: closed(part) for key, part in schema.items()}
    return inner | {"additionalProperties": False} if "properties" in schema else inner


@cache
def validator(name):
    return Draft202012Validator({"$defs": closed(SCHEMA["$defs"]), "$ref": f"#/$defs/{name}"})


class Client:
    def __init__(self, *default, **places):
        self.session = Session(RulesRegistry(*default, **places))

    def send(self, line):
        reply = json.loads(server.answer(self.session, line))
        validator("reply").validate(reply)
        if "error" in reply:
            assert reply["error"]["kind"] in SCHEMA["$defs"]["error"]["properties"]["kind"]["examples"]
        return reply

    def ask(self, method, params):
        request = {"id": 1, "method": method, "params": params}
        validator(f"{method}_request").validate(request)
        return self.send(json.dumps(request).encode())

    def __call__(self, method, **params):
        reply = self.ask(method, params)
        assert "error" not in reply, reply
        validator(f"{method}_result").validate(reply["result"])
        return reply["result"]

    def error(self, method, **params):
        return self.ask(method, params)["error"]
