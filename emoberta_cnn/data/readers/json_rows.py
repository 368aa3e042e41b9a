"""JSON and JSON Lines."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from emoberta_cnn.data import limits
from emoberta_cnn.data.columns import is_text_name
from emoberta_cnn.data.options import ReadOptions
from emoberta_cnn.data.readers.messages import turns_key
from emoberta_cnn.data.readers.text import Record, open_text, read_whole
from emoberta_cnn.errors import InputError


def read(path: Path, options: ReadOptions) -> Iterator[Record]:
    text = read_whole(path, options, limits.JSON_BYTES, "save it as JSON Lines (.jsonl)")
    try:
        value = _parse(text)
    except json.JSONDecodeError as error:
        if error.msg != "Extra data":
            raise InputError(f"{path.name} is not valid JSON: {error}") from error
        yield from read_lines(path, options)  # `datasets` and pandas write JSON Lines under this name
        return
    if isinstance(value, dict) and not turns_key(value) and not any(is_text_name(key, options) for key in value):
        lists = [each for each in value.values() if isinstance(each, list)]
        value = lists[0] if len(lists) == 1 else value  # as in {"data": [...]}
    for number, item in enumerate(value if isinstance(value, list) else [value], 1):
        yield _record(item, f"item {number}")


def read_lines(path: Path, options: ReadOptions) -> Iterator[Record]:
    with open_text(path, options) as file:
        for number, line in enumerate(iter(lambda: file.readline(limits.JSON_BYTES), ""), 1):
            if len(line) == limits.JSON_BYTES:
                raise InputError(f"{path.name}, line {number} is over {limits.JSON_BYTES // 2**20} MB")
            try:
                if line.strip():
                    yield _record(_parse(line), f"line {number}")
            except json.JSONDecodeError as error:
                raise InputError(f"{path.name}, line {number} is not valid JSON: {error.msg}") from error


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


def _record(item: Any, where: str) -> Record:
    if isinstance(item, dict):
        return item
    if isinstance(item, str):
        return {"text": item}
    if isinstance(item, list) and all(isinstance(each, dict) for each in item):
        return {"messages": item}
    raise InputError(f"{where} must be an object, a string or a list of message objects")
