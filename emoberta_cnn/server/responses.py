"""Answers and refusals. A refusal has the two fields that Text Embeddings Inference gives."""

import json
from typing import Any

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel
from starlette.exceptions import HTTPException

ERROR_TYPES = {401: "unauthorized", 424: "backend", 429: "overloaded"}
HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 408: {"Connection": "close"}, 429: {"Retry-After": "1"}}


class Refusal(BaseModel):
    error: str
    error_type: str


REFUSALS: dict[int | str, dict[str, Any]] = {status: {"model": Refusal} for status in (400, 413, 415, 422, 424, 429)}


def json_response(value: Any, status: int = 200, headers: Any = None) -> Response:
    """In ASCII, since a text can hold half an emoji, which UTF-8 cannot."""
    return Response(json.dumps(value, separators=(",", ":")), status, headers, "application/json")


def refusal(status: int, reason: str, headers: Any = None) -> Response:
    body = Refusal(error=reason, error_type=ERROR_TYPES.get(status, "validation")).model_dump()
    return json_response(body, status, headers or HEADERS.get(status))


async def refuse_http(_: Request, error: HTTPException) -> Response:
    """FastAPI gives the reason that a body could not be decoded only as the cause."""
    reason = f"the body is not JSON: {error.__cause__}" if error.status_code == 400 else error.detail
    return refusal(error.status_code, reason, error.headers)


async def refuse_invalid(_: Request, error: RequestValidationError) -> Response:
    """Names one fault and its place, without repeating the input."""
    fault = error.errors()[0]
    if fault["type"] == "json_invalid":
        return refusal(400, f"the body is not JSON: {fault['ctx']['error']} at character {fault['loc'][1]}")
    place = ".".join(map(str, fault["loc"][1:])) or "the body"
    return refusal(413 if fault["type"] == "too_long" else 422, f"{place}: {fault['msg']}")
