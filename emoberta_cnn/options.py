"""Dataclass fields that are also command-line flags and keys of a recipe."""

from dataclasses import Field, field, fields
from types import UnionType
from typing import Any, get_args, get_origin

from emoberta_cnn.errors import InputError


def option(default: Any, help: str, **more: Any) -> Any:
    """A dataclass field that is also a command-line flag."""
    return field(default=default, metadata={"help": help, **more})


def option_type(flag: Field) -> tuple[Any, bool]:
    """The type of a flag's values, and whether it takes a list of them."""
    kind = get_args(flag.type)[0] if isinstance(flag.type, UnionType) else flag.type
    return (get_args(kind)[0], True) if get_origin(kind) is list else (kind, False)


def take_options(values: dict[str, Any], kind: type) -> dict[str, Any]:
    """Move one dataclass's settings out of `values`, with the right types. YAML reads 2e-4 as a string."""
    flags = [each for each in fields(kind) if each.metadata and each.name in values]
    return {each.name: _coerce(each, values.pop(each.name)) for each in flags}


def _coerce(flag: Field, value: Any) -> Any:
    kind, many = option_type(flag)
    if kind is Any or (value is None and flag.default is None):
        return value
    try:
        if kind is bool and not isinstance(value, bool):
            raise ValueError
        return [kind(each) for each in (value if isinstance(value, list | tuple) else [value])] if many else kind(value)
    except TypeError, ValueError:
        raise InputError(f"{flag.name} takes {kind.__name__} values, not {value!r}") from None
