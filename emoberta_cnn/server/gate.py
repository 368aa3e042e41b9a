"""Lets a request in, or refuses it before any work is done."""

import asyncio
import secrets
import traceback
from time import perf_counter

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from emoberta_cnn.errors import log
from emoberta_cnn.server.metrics import Metrics
from emoberta_cnn.server.options import ServerOptions
from emoberta_cnn.server.responses import refusal

BODY_SECONDS = 30
FULL_BODIES = 8  # the bodies that wait for the model may come to this many of the largest


class Gate:
    """ASGI middleware. Only a POST does work, so health checks and metrics pass at any load."""

    def __init__(self, app: ASGIApp, options: ServerOptions, key: str | None, metrics: Metrics) -> None:
        self._app, self._options, self._key, self._metrics = app, options, key, metrics
        self._requests = self._bytes = 0  # under way
        metrics.under_way.set_function(lambda: self._requests)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or not (scope["method"] == "POST" or scope["path"] == "/metrics"):
            return await self._app(scope, receive, send)
        request, started = Request(scope, receive), perf_counter()

        async def counted(message: Message) -> None:
            if message["type"] == "http.response.start" and request.method == "POST":
                self._metrics.record(scope["path"], message["status"], perf_counter() - started)
            await send(message)

        try:
            self._check_key(request)
            return await (
                self._admit(request, counted) if request.method == "POST" else self._app(scope, receive, send)
            )
        except ClientDisconnect:
            return None
        except HTTPException as error:
            response = refusal(error.status_code, error.detail)
        except Exception as error:  # its message may quote a user's text, so only its kind and place are logged
            log.error("A request failed with %s:", type(error).__name__)
            for frame in traceback.extract_tb(error.__traceback__):
                log.error("  %s, line %d", frame.filename, frame.lineno)
            response = refusal(424, f"the model failed with {type(error).__name__}")
        return await response(scope, receive, counted)

    def _check_key(self, request: Request) -> None:
        scheme, _, given = request.headers.get("authorization", "").partition(" ")
        if self._key and not (
            scheme.lower() == "bearer" and secrets.compare_digest(given.encode("latin-1"), self._key.encode())
        ):
            raise HTTPException(401, "send the API key in the header Authorization: Bearer KEY")

    async def _admit(self, request: Request, send: Send) -> None:
        self._check_size(int(request.headers.get("content-length", 0)))
        if request.headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
            raise HTTPException(415, "send the header Content-Type: application/json")
        if self._requests >= self._options.max_requests:
            raise HTTPException(429, "the server is overloaded with requests; try again")
        self._requests += 1
        try:
            await self._pass_on(request.scope, await self._read(request), send)
        finally:
            self._requests -= 1

    async def _read(self, request: Request) -> bytes:
        body = bytearray()
        try:
            async with asyncio.timeout(BODY_SECONDS):
                async for part in request.stream():
                    body += part
                    self._check_size(len(body))
        except TimeoutError:
            raise HTTPException(408, f"the body did not arrive within {BODY_SECONDS} seconds") from None
        return bytes(body)

    def _check_size(self, size: int) -> None:
        if size > self._options.max_body_bytes:
            raise HTTPException(413, f"the body is over the limit of {self._options.max_body_bytes:,} bytes")

    async def _pass_on(self, scope: Scope, body: bytes, send: Send) -> None:
        async def receive() -> Message:
            return {"type": "http.request", "body": body}

        if self._bytes + len(body) > FULL_BODIES * self._options.max_body_bytes:
            raise HTTPException(429, "the server is overloaded with text; try again")
        self._bytes += len(body)
        try:
            await self._app(scope, receive, send)
        finally:
            self._bytes -= len(body)
