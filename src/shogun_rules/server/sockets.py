"""A seat's WebSocket: updates go out as they happen, and commands come in."""

from __future__ import annotations

import asyncio
from contextlib import suppress

from starlette.websockets import WebSocket, WebSocketDisconnect

from shogun_rules.engine.api import Json, encoded
from shogun_rules.server import requests
from shogun_rules.server.clients import Client
from shogun_rules.server.lobby import Chair, Lobby
from shogun_rules.server.refusals import Refused

_TRY_AGAIN = 1013
_REFUSED = 4000
"""Added to the HTTP status of a refusal, it gives the code with which the socket is closed."""


async def serve_socket(lobby: Lobby, socket: WebSocket) -> None:
    await socket.accept()
    with suppress(WebSocketDisconnect):
        try:
            chair = lobby.chair(socket.path_params["key"])
            chair.count_request()
            client = Client(chair.player, "picture" in socket.query_params, socket.query_params.get("since"))
            await chair.room.join(client)
        except Refused as refused:
            await socket.send_text(encoded({"type": "trouble", "text": str(refused)}))
            await socket.close(_REFUSED + refused.status)
            return
        sender = asyncio.create_task(_send_all(socket, client))
        try:
            while (message := await socket.receive())["type"] == "websocket.receive":
                data = message.get("bytes") or (message.get("text") or "").encode()
                client.send(encoded(await _reply(chair, client, data)))
        finally:
            sender.cancel()
            await chair.room.leave(client)


async def _send_all(socket: WebSocket, client: Client) -> None:
    with suppress(WebSocketDisconnect, RuntimeError):  # Starlette raises the latter once it has closed.
        while (message := await client.outbox.get()) is not None:
            await socket.send_text(message)
        await socket.close(_TRY_AGAIN)


async def _reply(chair: Chair, client: Client, data: bytes) -> Json:
    id_ = None
    try:
        fields = requests.parsed(data)
        id_, name = fields.pop("id", None), fields.pop("command", None)
        chair.count_request()
        if name == "ping":
            return {"type": "reply", "id": id_, "result": None}
        if type(name) is not str or name not in requests.COMMANDS:
            raise Refused("bad_request", f"'command' must be one of {', '.join(requests.COMMANDS)}.")
        fields = requests.checked(fields, requests.COMMANDS[name])
        result = await chair.room.command(chair.player, name, fields, client)
    except Refused as refused:
        await asyncio.sleep(0)  # A flood of bad messages must let other tables run.
        return {"type": "reply", "id": id_, "refusal": refused.to_json()}
    return {"type": "reply", "id": id_, "result": result}
