"""A table's cells as text. A list or an object is understood or refused, and never spelled out by `str`."""

from datetime import date, time, timedelta
from math import isnan
from numbers import Number
from typing import Any
from uuid import UUID

from emoberta_cnn.errors import InputError
from tokenization_emoberta_cnn import content_text, well_formed


def cell_text(value: Any, column: str | None) -> str:
    """A spreadsheet's 7.0 is 7."""
    if isinstance(value, str):
        return well_formed(value)
    if value is None or (isinstance(value, float) and isnan(value)):
        return ""
    if isinstance(value, bytes):
        try:
            return value.decode()
        except UnicodeError as error:
            raise InputError(f"{column!r} holds bytes that are not UTF-8 text") from error
    if isinstance(value, timedelta):
        value = value.total_seconds()
    if isinstance(value, Number | date | time | UUID):
        return str(int(value) if isinstance(value, float) and value.is_integer() else value)
    if isinstance(value, dict):
        fields = ", ".join(map(repr, list(value)[:20]))
        raise InputError(f"{column!r} holds an object; choose among its fields ({fields}) with --mapping")
    raise InputError(f"{column!r} holds a {type(value).__name__}, and not text; name another column, or give --mapping")


def message_text(value: Any, column: str) -> str:
    """A message may also be a list of parts."""
    if isinstance(value, list) and all(isinstance(part, str | dict) for part in value):
        value = content_text(value)
    return cell_text(value, column)
