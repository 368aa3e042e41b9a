"""Where the server listens, and for how long."""

import socket
from ipaddress import ip_address
from typing import Any

import uvicorn

from emoberta_cnn.errors import InputError, log
from emoberta_cnn.server.options import KEY_VARIABLE, ServerOptions

IDLE_SECONDS = 75  # longer than load balancers usually keep a connection, so that they are the ones to close it


def choose_address(options: ServerOptions, key: str | None) -> tuple[Any, ...]:
    """One answer of `getaddrinfo`, if the server may listen there."""
    try:
        found = socket.getaddrinfo(options.host, options.port, type=socket.SOCK_STREAM)[0]
    except (OSError, UnicodeError) as error:
        raise InputError(f"--host {options.host!r} is not an address: {error}") from error
    if not (ip_address(found[4][0]).is_loopback or key or options.allow_unauthenticated):
        raise InputError(
            f"other machines could reach {options.host}; set {KEY_VARIABLE}, or give --allow-unauthenticated"
        )
    return found


def bind(options: ServerOptions, key: str | None) -> socket.socket:
    """Takes the port, but refuses connections until `serve`."""
    family, kind, protocol, _, address = choose_address(options, key)
    listener = socket.socket(family, kind, protocol)  # asyncio sets TCP_NODELAY only if the protocol is named
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    try:
        listener.bind(address)
    except OSError as error:
        listener.close()
        raise InputError(f"cannot listen on {options.host}, port {options.port}: {error.strerror}") from error
    return listener


def serve(app: Any, listener: socket.socket) -> None:
    """Runs until SIGTERM or SIGINT, then finishes the requests under way."""
    # No access log: an address can hold a user's text.
    config = uvicorn.Config(app, log_level="warning", access_log=False, ws="none", timeout_keep_alive=IDLE_SECONDS)
    host, port, *_ = listener.getsockname()
    listener.listen()
    log.info("Listening on http://%s:%d", f"[{host}]" if ":" in host else host, port)
    uvicorn.Server(config).run([listener])
