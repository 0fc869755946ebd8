"""The routes."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import AsyncIterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from functools import partial
from hmac import compare_digest
from pathlib import Path

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import Route, WebSocketRoute
from starlette.types import ASGIApp

from shogun_rules.engine.api import Json, encoded
from shogun_rules.server import requests
from shogun_rules.server.documents import Documents
from shogun_rules.server.guards import Address, guarded, policy_for
from shogun_rules.server.limits import MAX_MESSAGE_BYTES, MAX_TABLES
from shogun_rules.server.lobby import Chair, Lobby
from shogun_rules.server.refusals import Refused
from shogun_rules.server.shard.sitting import Sitting
from shogun_rules.server.sockets import serve_socket
from shogun_rules.server.store import StoreError

_log = logging.getLogger(__name__)
# Not from the system's list of types, which on some machines calls a script plain text.
_TYPES = {".css": "text/css", ".html": "text/html", ".js": "text/javascript", ".svg": "image/svg+xml"}


def make_app(lobby: Lobby, address: Address) -> ASGIApp:
    routes = _Routes(lobby, address)

    @asynccontextmanager
    async def lifespan(_app: Starlette) -> AsyncIterator[None]:
        # With few threads, slow rules that are being loaded would keep the disk's work waiting.
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(MAX_TABLES))
        resuming = asyncio.create_task(lobby.resume())
        yield
        await lobby.close()
        await resuming

    app = Starlette(
        routes=[
            Route("/api/seats/{key}", routes.update),
            Route("/api/seats/{key}/{command}", routes.command, methods=["POST"]),
            WebSocketRoute("/api/seats/{key}/socket", partial(serve_socket, lobby)),
            Route("/api/games", routes.games),
            Route("/api/games/{name}", routes.seating),
            Route("/api/tables", routes.tables),
            Route("/api/tables", routes.create, methods=["POST"]),
            Route("/api/tables/{id:int}", routes.remove, methods=["DELETE"]),
            Route("/", routes.host_page),
            Route("/page/{name}", routes.page_file),
            Route("/seats/{key}", routes.seat_page),
            Route("/seats/{key}/rules", routes.rulebook),
            Route("/seats/{key}/replay", routes.replay),
        ],
        exception_handlers=dict.fromkeys((Refused, StoreError, HTTPException, ClientDisconnect), _refusal),
        lifespan=lifespan,
    )
    return guarded(app, address)


class _Routes:
    def __init__(self, lobby: Lobby, address: Address) -> None:
        self._lobby, self._address = lobby, address
        folder = Path(__file__).with_name("page")
        self._files = {path.name: path.read_bytes() for path in folder.iterdir() if path.suffix in _TYPES}
        self._documents = Documents(lobby.workers)

    # The host's.

    def _require_host(self, request: Request) -> None:
        given, wanted = request.headers.get("authorization", ""), f"Bearer {self._lobby.store.host_key}"
        if self._address.needs_host_key and not compare_digest(given.encode(), wanted.encode()):
            raise Refused("host_key", "This needs the host's key. Open the address that the server printed.")

    async def games(self, request: Request) -> Response:
        self._require_host(request)
        return _json(await asyncio.to_thread(self._lobby.catalogue.listing))

    async def seating(self, request: Request) -> Response:
        self._require_host(request)
        name, variants = request.path_params["name"], request.query_params.getlist("variant")
        return _json(await asyncio.to_thread(self._lobby.seating, name, variants))

    async def tables(self, request: Request) -> Response:
        self._require_host(request)
        return _json({"tables": self._lobby.tables()})

    async def create(self, request: Request) -> Response:
        self._require_host(request)
        room = await self._lobby.create(requests.checked(await _fields(request), requests.NEW_TABLE))
        return _json(room.to_json(), 201)

    async def remove(self, request: Request) -> Response:
        self._require_host(request)
        await self._lobby.remove(request.path_params["id"])
        return Response(status_code=204)

    # A seat's.

    def _chair(self, request: Request) -> Chair:
        chair = self._lobby.chair(request.path_params["key"])
        chair.count_request()
        return chair

    async def update(self, request: Request) -> Response:
        return await _update(self._chair(request), request)

    async def command(self, request: Request) -> Response:
        chair, name = self._chair(request), request.path_params["command"]
        if name not in requests.COMMANDS:
            raise HTTPException(404)
        fields = requests.checked(await _fields(request), requests.COMMANDS[name])
        result = await chair.room.command(chair.player, name, fields)
        return _json(result) if result else await _update(chair, request)

    async def rulebook(self, request: Request) -> Response:
        job = await self._chair(request).room.work(Sitting.rulebook)
        return _document(await self._documents.page(job))

    async def replay(self, request: Request) -> Response:
        chair = self._chair(request)
        return _document(await self._documents.page(await chair.room.work(Sitting.replay, chair.player)))

    # The pages.

    async def host_page(self, _request: Request) -> Response:
        return self._file("host.html")

    async def seat_page(self, request: Request) -> Response:
        self._chair(request)
        return self._file("seat.html")

    async def page_file(self, request: Request) -> Response:
        return self._file(request.path_params["name"])

    def _file(self, name: str) -> Response:
        if name not in self._files:
            raise HTTPException(404)
        return Response(self._files[name], media_type=_TYPES[Path(name).suffix])


async def _update(chair: Chair, request: Request) -> Response:
    text = await chair.room.work(Sitting.update, chair.player, request.query_params.get("since"))
    return Response(text, media_type="application/json")


async def _fields(request: Request) -> requests.Fields:
    body = b""
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_MESSAGE_BYTES:
            break
    return requests.parsed(body or b"{}")


def _document(page: str) -> Response:
    return HTMLResponse(page, headers=policy_for(page))


def _json(value: Json, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    return Response(encoded(value), status, headers, "application/json")


async def _refusal(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        refused = Refused("not_found" if error.status_code == 404 else "bad_request", f"{error.detail}.")
        return _json(refused.to_json(), error.status_code, error.headers)
    if isinstance(error, StoreError):
        _log.error("%s", error)
        error = Refused("storage", str(error))
    refused = error if isinstance(error, Refused) else Refused("bad_request", "The request was cut off.")
    if request.url.path.startswith("/api/"):
        return _json(refused.to_json(), refused.status)
    return PlainTextResponse(str(refused), refused.status)
