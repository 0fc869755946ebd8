"""Opens the database and the port, and serves until it is stopped."""

from __future__ import annotations

import os
import socket
from collections.abc import Callable
from contextlib import closing, suppress
from ipaddress import ip_address
from pathlib import Path

import uvicorn

from shogun_rules.errors import UsageError
from shogun_rules.server.app import make_app
from shogun_rules.server.catalogue import Catalogue
from shogun_rules.server.guards import Address
from shogun_rules.server.limits import MAX_MESSAGE_BYTES
from shogun_rules.server.lobby import Lobby
from shogun_rules.server.processes import keep_pauses_short
from shogun_rules.server.store import Store

_OPEN_FILES = 10_240


def serve(
    catalogue: Catalogue,
    data: Path,
    address: Address,
    port: int,
    pace: float,
    processes: int,
    ready: Callable[[str], None],
) -> None:
    """`ready` is given the address of the host's page, once the port is open."""
    allow_many_connections()
    with closing(Store(data)) as store, _listener(address.host, port) as listener:
        config = uvicorn.Config(
            make_app(Lobby(store, catalogue, pace, processes), address),
            # Paths hold keys, and uvicorn logs them at any level below this.
            log_level="warning",
            access_log=False,
            server_header=False,
            proxy_headers=False,
            # A larger message ends the connection. One that is only too large gets a refusal.
            ws_max_size=4 * MAX_MESSAGE_BYTES,
            ws_per_message_deflate=False,
            timeout_graceful_shutdown=3,
        )
        keep_pauses_short()
        url = address.public_url or _url(listener)
        ready(f"{url}/#key={store.host_key}" if address.needs_host_key else f"{url}/")
        uvicorn.Server(config).run([listener])


def allow_many_connections() -> None:
    """Raises this process's limit of open files, which on some systems is only 256."""
    with suppress(ImportError, OSError, ValueError):  # Windows has no such limit, and no such module.
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= soft < _OPEN_FILES:
            wanted = _OPEN_FILES if hard == resource.RLIM_INFINITY else min(hard, _OPEN_FILES)
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


def _listener(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except (OSError, TypeError) as error:
        number = getattr(error, "errno", None) or 0
        reason = os.strerror(number) if number > 0 else "no such address is known"
        raise UsageError(
            f"Cannot listen on {host} port {port}: {reason}. Try another --port or --host."
        ) from None
    # Connections inherit this. Without it, a second small message waits 40 ms for the first's receipt.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _url(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    name = socket.gethostname() if ip_address(host).is_unspecified else f"[{host}]" if ":" in host else host
    return f"http://{name}:{port}"
