"""Who may reach the server, and the headers that keep a browser from giving its keys away."""

from __future__ import annotations

import base64
import hashlib
import re
import socket
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address
from urllib.parse import urlsplit

from attrs import frozen
from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from shogun_rules.server.refusals import Refused

_NOTHING_ELSE = "default-src 'none'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
_HEADERS = {
    "Content-Security-Policy": f"{_NOTHING_ELSE}; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}


@frozen
class Address:
    """Where the server listens, and the address of a proxy or a name by which players reach it."""

    host: str = "127.0.0.1"
    public_url: str | None = None

    @property
    def is_loopback(self) -> bool:
        return _is_loopback(self.host)

    @property
    def needs_host_key(self) -> bool:
        """A proxy's requests come from loopback, whoever sent them."""
        return not self.is_loopback or self.public_url is not None

    def answers_to(self, host_header: str) -> bool:
        """Another site can point its own name at this machine, but it cannot make a number its origin."""
        found = re.fullmatch(r"(?:\[([0-9a-f:.]+)\]|([\w.-]+))(?::\d{1,5})?", host_header.lower())
        if not found:
            return False
        name = found[1] or found[2]
        if _is_loopback(name) or name == urlsplit(self.public_url or "").hostname:
            return True
        if self.is_loopback:
            return False
        machine = socket.gethostname().lower()
        return _number(name) is not None or name in (self.host.lower(), machine, f"{machine}.local")

    def refusal(self, headers: Headers) -> Refused | None:
        host, origin = headers.get("host", ""), headers.get("origin")
        if not self.answers_to(host):
            return Refused("forbidden", "This server does not answer to that name. Its host may add --url.")
        own = [f"http://{host}", f"https://{host}", self.public_url or ""]
        if origin is not None and origin.lower() not in filter(None, map(str.lower, own)):
            return Refused("forbidden", "A page of another site may not use this server.")
        return None


def _number(name: str) -> IPv4Address | IPv6Address | None:
    with suppress(ValueError):
        return ip_address(name)
    return None


def _is_loopback(name: str) -> bool:
    number = _number(name)
    return number.is_loopback if number else name.lower() == "localhost"


def guarded(app: ASGIApp, address: Address) -> ASGIApp:
    """The app, behind the checks of `Host` and `Origin`, and with the headers on every reply."""

    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        refused = None if scope["type"] == "lifespan" else address.refusal(Headers(scope=scope))
        if refused is None:
            await app(scope, receive, send_with_headers)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close"})  # Before the handshake, this is a 403.
        else:
            await JSONResponse(refused.to_json(), refused.status)(scope, receive, send_with_headers)

    return guard


def policy_for(page: str) -> dict[str, str]:
    """The header for a page that is one file, such as a rulebook: it may run its own scripts, and no more."""
    scripts = re.findall(r"<script>(.*?)</script>", page, re.DOTALL)
    digests = (base64.b64encode(hashlib.sha256(script.encode()).digest()).decode() for script in scripts)
    allowed = " ".join(f"'sha256-{digest}'" for digest in digests) or "'none'"
    policy = f"{_NOTHING_ELSE}; script-src {allowed}; style-src 'unsafe-inline'; img-src data:"
    return {"Content-Security-Policy": policy}
