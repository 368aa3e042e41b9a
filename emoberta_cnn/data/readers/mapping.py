"""Reads JSON by an `Export`: one of ours, or one made of the user's own `--mapping`."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import lru_cache
from typing import Any

import jmespath
from jmespath.exceptions import JMESPathError

from emoberta_cnn.data.cells import cell_text, message_text
from emoberta_cnn.data.columns import plain
from emoberta_cnn.data.options import ReadOptions
from emoberta_cnn.data.readers.exports import Export
from emoberta_cnn.data.readers.file import PEEK, File, Record, Rows, peek
from emoberta_cnn.data.readers.messages import facts, flatten, unused_name
from emoberta_cnn.errors import InputError

FIELDS = ("conversations", "conversation", "turns", "keep", "text", "speaker", "role", "time", "label")
COLUMNS = {"speaker": "speaker", "role": "role", "time": "timestamp", "label": "label"}  # a field, and its column
_compiled = lru_cache(maxsize=512)(jmespath.compile)


def user_export(options: ReadOptions) -> Export | None:
    """The user's mapping, if it says where the turns are."""
    given: dict[str, Any] = {**_given(options)}
    if not given.keys() & {"conversations", "turns"}:
        return None
    return Export(markup=True, **given)


def user_rows(rows: Rows, options: ReadOptions) -> Rows:
    """A row for each turn, with the fields that the user's mapping names. The others are found as usual."""
    rows, given = flatten(rows, options), _given(options)
    if not given:
        return rows
    columns = {COLUMNS.get(field, field): expression for field, expression in given.items() if field != "keep"}
    kept = (record for record in rows.records if _is_kept(given.get("keep"), record))
    mapped = (_with_columns(record, columns) for record in kept)
    return replace(rows, records=mapped, types={}, text_column="text" if "text" in given else None)


def _given(options: ReadOptions) -> dict[str, str]:
    """From words such as `turns=comments` and `speaker=author.name`."""
    given = {}
    for word in options.mapping or ():
        name, _, expression = word.partition("=")
        if name not in FIELDS or not expression:
            raise InputError(f"--mapping takes FIELD=PATH, not {word!r}; the fields are {', '.join(FIELDS)}")
        try:
            _compiled(expression)
        except (JMESPathError, RecursionError) as error:
            raise InputError(f"--mapping: {expression[:80]!r} is not a JMESPath expression") from error
        given[name] = expression
    return given


def _with_columns(record: Record, columns: Mapping[str, str]) -> Record:
    own = {f"{key}_input" if plain(key) in columns else key: value for key, value in record.items()}
    return own | {column: _search(expression, record) for column, expression in columns.items()}


def matches(export: Export, values: Iterable[Any]) -> bool:
    return any(_search(export.when, each) for value in values for each in _conversations(export, value)[:PEEK])


def export_rows(export: Export, values: Iterable[Any], file: File) -> Rows:
    head, rest = peek(records(export, values, file))
    if not head and not export.when:
        raise InputError(
            f"--mapping finds no turns at {export.turns!r} in the conversations at {export.conversations!r}"
        )
    return Rows(rest, text_column="text", markup=export.markup)


def records(export: Export, values: Iterable[Any], file: File) -> Iterator[Record]:
    """A turn keeps its own fields beside the mapped ones."""
    names: set[str] = set()
    numbers: Counter[str] = Counter()
    columns = {column: expression for field, column in COLUMNS.items() if (expression := getattr(export, field))}
    for conversation in (each for value in values for each in _conversations(export, value)):
        turns, is_whole = _turns(export, conversation, file), export.conversations is not None
        title = unused_name(_name(export, conversation, file), names) if is_whole and turns else ""
        shared = facts(conversation) if is_whole and isinstance(conversation, dict) else {}
        shared.pop("conversation.text", None)
        for turn in turns:
            if (text := _text(export, turn)) is None:
                file.passed_over["notices and messages without text"] += 1
                continue
            name = title or _name(export, turn, file)
            numbers[name] += 1
            record = {"conversation": name} | ({} if export.time else {"turn": numbers[name]})
            record |= {column: _search(expression, turn) for column, expression in columns.items()} | {"text": text}
            yield record | _own_fields(export, turn, record) | shared


def _conversations(export: Export, value: Any) -> list[Any]:
    return _listed(_search(export.conversations, value)) if export.conversations else [value]


def _turns(export: Export, conversation: Any, file: File) -> list[Any]:
    try:
        prepared = export.prepare(conversation, file) if export.prepare else conversation
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise InputError(f"{file.name} is not laid out as its app's exports are; read it with --mapping") from error
    return _listed(_search(export.turns, prepared))


def _listed(found: Any) -> list[Any]:
    return found if isinstance(found, list) else [] if found is None else [found]


def _name(export: Export, item: Any, file: File) -> str:
    return cell_text(export.conversation and _search(export.conversation, item), "conversation").strip() or file.title


def _is_kept(expression: str | None, turn: Any) -> bool:
    return not expression or bool(_search(expression, turn))


def _text(export: Export, turn: Any) -> str | None:
    """In an app's export, a message without text is an attachment. In the user's own, it is a blank turn."""
    if not _is_kept(export.keep, turn):
        return None
    text = message_text(_search(export.text, turn), export.text)
    return (text.strip() or None) if export.when else text


def _own_fields(export: Export, turn: Any, record: Record) -> Record:
    """An app's nested fields, such as each word's timing, would swamp the table."""
    own = {key: value for key, value in (turn.items() if isinstance(turn, dict) else ()) if plain(key) not in record}
    return {key: value for key, value in own.items() if not (export.when and _is_nested(value))}


def _is_nested(value: Any) -> bool:
    """A list of strings may be labels, so it counts as plain."""
    return isinstance(value, dict) or (isinstance(value, list) and not (value and isinstance(value[0], str)))


def _search(expression: str, value: Any) -> Any:
    try:
        return _compiled(expression).search(value)
    except (JMESPathError, TypeError) as error:
        raise InputError(f"cannot read {expression!r} from the data: {str(error)[:200]}") from error
