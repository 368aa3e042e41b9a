"""JSON and JSON Lines."""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any

from emoberta_cnn.data import limits
from emoberta_cnn.data.columns import is_text_name, key_of, plain
from emoberta_cnn.data.options import ReadOptions
from emoberta_cnn.data.readers import mapping, messages
from emoberta_cnn.data.readers.exports import EXPORTS, Export
from emoberta_cnn.data.readers.file import File, Record, Rows, peek
from emoberta_cnn.errors import InputError

MESSAGE_FIELDS = {"speaker", "name", "role", "text", "conversation", "turn"}


def read(file: File) -> Rows:
    head, rest = peek(values(file))
    return _rows(file, rest, _items if len(head) == 1 else _one_item)


def read_lines(file: File) -> Rows:
    return _rows(file, _line_values(file), _one_item)


def values(file: File) -> Iterator[Any]:
    text = file.read(limits.JSON_BYTES, "save it as JSON Lines (.jsonl)")
    try:
        return iter([_parse(text)])
    except json.JSONDecodeError as error:
        if error.msg != "Extra data":
            raise InputError(f"{file.name} is not valid JSON: {error}") from error
    return _line_values(file)  # `datasets` and pandas write JSON Lines under this name


def is_export(export: Export, file: File) -> bool:
    return mapping.matches(export, peek(values(file))[0])


def _rows(file: File, parsed: Iterable[Any], items: Callable[[Any, ReadOptions], list[Any]]) -> Rows:
    options, (head, parsed) = file.options, peek(parsed)
    apps = (each for each in EXPORTS.values() if not options.mapping and mapping.matches(each, head))
    if export := mapping.user_export(options) or next(apps, None):
        return mapping.export_rows(export, parsed, file)
    found = (item for value in parsed for item in items(value, options))
    rows = mapping.user_rows(Rows(_record(item, number) for number, item in enumerate(found, 1)), options)
    first, records = peek(rows.records)
    return replace(rows, records=records, markup=not all(map(_is_chat_message, first)))


def _is_chat_message(record: Record) -> bool:
    """Such a message is scored as it stands, as it is when given in Python."""
    own = {key for key in record if not key.startswith("conversation.")}
    return own <= MESSAGE_FIELDS or own >= {"role", "content"} or own >= {"from", "value"}


def _one_item(value: Any, _: ReadOptions) -> list[Any]:
    return [value]


def _items(value: Any, options: ReadOptions) -> list[Any]:
    """A file's rows, which may be wrapped, as in {"data": [...]}."""
    if not isinstance(value, dict):
        return value if isinstance(value, list) else [value]
    lists = [key for key, each in value.items() if isinstance(each, list)]
    if len(lists) != 1 or any(is_text_name(key, options) for key in value):
        return [value]
    items = value[lists[0]]
    return [value] if plain(lists[0]) in messages.KEYS and not _span_conversations(items) else items


def _span_conversations(items: list[Any]) -> bool:
    key = key_of(items[0], "conversation") if items and isinstance(items[0], dict) else None
    return (
        bool(key)
        and all(isinstance(item, dict) for item in items)
        and any(item.get(key) != items[0][key] for item in items)
    )


def _line_values(file: File) -> Iterator[Any]:
    with file.open() as stream:
        for number, line in enumerate(iter(lambda: stream.readline(limits.JSON_BYTES), ""), 1):
            if len(line) == limits.JSON_BYTES:
                raise InputError(f"{file.name}, line {number} is over {limits.JSON_BYTES // 2**20} MB")
            try:
                if line.strip():
                    yield _parse(line)
            except json.JSONDecodeError as error:
                raise InputError(f"{file.name}, line {number} is not valid JSON: {error.msg}") from error


def _parse(text: str) -> Any:
    try:
        value = json.loads(text)
    except RecursionError:
        raise _too_deep() from None
    level = [value] if text.count("[") + text.count("{") > limits.NESTING else []
    for _ in range(limits.NESTING):
        if not level:
            break
        children = (child for each in level for child in (each.values() if isinstance(each, dict) else each))
        level = [child for child in children if isinstance(child, dict | list)]
    if level:
        raise _too_deep()
    return value


def _too_deep() -> InputError:
    return InputError(f"the JSON is nested more than {limits.NESTING} levels deep")


def _record(item: Any, number: int) -> Record:
    if isinstance(item, dict):
        return item
    if isinstance(item, str):
        return {"text": item}
    if isinstance(item, list) and all(isinstance(each, dict) for each in item):
        return {"messages": item}
    raise InputError(f"item {number} must be an object, a string or a list of message objects")
