"""How to read a user's data. Light, so that the command line can list these as flags."""

from dataclasses import Field, dataclass, field, fields
from types import UnionType
from typing import Any, get_args, get_origin

from emoberta_cnn.errors import InputError

FORMATS = ("csv", "tsv", "xlsx", "parquet", "json", "jsonl", "whatsapp", "vtt", "srt", "text")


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
    except (TypeError, ValueError):
        raise InputError(f"{flag.name} takes {kind.__name__} values, not {value!r}") from None


@dataclass(frozen=True)
class ReadOptions:
    text_column: str | None = option(None, "column with the messages")
    speaker_column: str | None = option(None, "column with the speakers, or none")
    conversation_column: str | None = option(None, "column that groups rows into conversations, or none")
    turn_column: str | None = option(None, "column that numbers the turns, or none")
    time_column: str | None = option(None, "column with the times of the turns, or none")
    label_column: str | None = option(None, "column with the labels, or none")
    date_order: str | None = option(None, "how to read a date such as 01/02/2024", choices=("dmy", "mdy"))
    format: str | None = option(None, "the file's format, if its name does not tell", choices=FORMATS)
    encoding: str = option("utf-8-sig", "the file's encoding (default UTF-8)")
    sheet: str | None = option(None, "sheet of an Excel workbook")
    subset: str | None = option(None, "config of a Hub data set, such as a balancing")
    corpora: str | None = option(None, "folder with the named corpora's files, in place of downloading them")
