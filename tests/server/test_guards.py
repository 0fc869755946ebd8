"""Who may reach the server. Other addresses than loopback are tried in this process, with no traffic."""

import asyncio
import json
import socket
from contextlib import closing

import pytest
from websockets.exceptions import InvalidStatus

from shogun_rules.server.app import make_app
from shogun_rules.server.catalogue import Catalogue
from shogun_rules.server.guards import Address
from shogun_rules.server.lobby import Lobby
from shogun_rules.server.store import Store
from support.server import Server, all_received

LOOPBACK, EVERYWHERE, PROXIED = Address(), Address("0.0.0.0"), Address(public_url="https://games.example.org")


@pytest.mark.parametrize(
    ("address", "answered", "refused"),
    [
        (LOOPBACK, ["127.0.0.1:8000", "LocalHost", "[::1]:1"], ["192.0.2.7", "localhost.example.org", ""]),
        (EVERYWHERE, ["192.0.2.7:80", "[2001:db8::1]", socket.gethostname()], ["example.org", "a@127.0.0.1"]),
        (PROXIED, ["games.example.org", "127.0.0.1:8000"], ["example.org", "games.example.org.example.com"]),
    ],
)
def test_the_server_answers_only_to_its_own_names(address, answered, refused):
    assert [name for name in answered + refused if address.answers_to(name)] == answered


def status_of(app, method, path, key):
    headers = [(b"host", b"localhost"), *([(b"authorization", f"Bearer {key}".encode())] if key else [])]
    scope = {"type": "http", "method": method, "path": path, "query_string": b"", "headers": headers}
    sent = []

    async def receive():
        return {"type": "http.request", "body": json.dumps({"rules": "tic_tac_toe", "players": 2}).encode()}

    async def send(message):
        sent.append(message)

    asyncio.run(app(scope, receive, send))
    return sent[0]["status"]


@pytest.mark.parametrize("address", [EVERYWHERE, Address("192.0.2.7"), Address("::"), Address(""), PROXIED])
def test_off_loopback_the_hosts_routes_need_the_hosts_key(tmp_path, address):
    routes = {
        ("POST", "/api/tables"): 201,
        ("GET", "/api/tables"): 200,
        ("GET", "/api/games"): 200,
        ("GET", "/api/games/tic_tac_toe"): 200,
        ("DELETE", "/api/tables/9"): 404,
    }
    with closing(Store(tmp_path)) as store:
        lobby = Lobby(store, Catalogue(), pace=0)
        app = make_app(lobby, address)

        assert {status_of(app, *route, key) for route in routes for key in (None, "wrong", "é")} == {401}
        assert {route: status_of(app, *route, store.host_key) for route in routes} == routes
        assert status_of(app, "GET", f"/seats/{lobby.tables()[0]['spectator']}", None) == 200


@pytest.mark.parametrize("origin", ["https://example.org", "null", "http://127.0.0.1:1", ""])
def test_another_sites_page_is_refused(server, origin):
    key = server.table()["spectator"]

    assert server.ask("POST", "/api/tables", {"rules": "edo", "players": 2}, Origin=origin).status == 403
    assert server.ask("GET", f"/api/seats/{key}", Origin=origin).status == 403
    with pytest.raises(InvalidStatus, match="403"), server.socket(key, origin=origin):
        pass


def test_the_servers_own_origin_is_let_in_and_another_host_is_not(server):
    assert server.ask("GET", "/api/tables", Origin=server.url.rstrip("/")).status == 200
    assert server.ask("GET", "/api/tables", Host="example.org", Origin="http://example.org").status == 403


def test_every_reply_has_a_policy_and_sends_no_referrer(server):
    key = server.table()["spectator"]
    for path in ("/", f"/seats/{key}", f"/seats/{key}/rules", f"/api/seats/{key}", "/nothing"):
        headers = server.ask("GET", path).headers
        policy = dict(part.strip().split(" ", 1) for part in headers["content-security-policy"].split(";"))

        assert (policy["default-src"], policy["frame-ancestors"]) == ("'none'", "'none'")
        assert "unsafe" not in policy["script-src"]
        assert (headers["referrer-policy"], headers["cache-control"]) == ("no-referrer", "no-store")


def test_no_key_reaches_the_log(tmp_path):
    with Server(tmp_path) as server:
        key = server.table()["seats"]["p1"]
        server.act(key, "mark a1")
        server.post(key, "act", token=1)
        with server.socket(key) as connection:
            all_received(connection)
        with pytest.raises(InvalidStatus), server.socket(key, origin="null"):
            pass

    assert "Tables are kept in" in server.log
    assert key not in server.log
