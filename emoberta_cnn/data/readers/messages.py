"""Rows that each hold a whole conversation: as a list of messages, as lists side by side, or as a transcript."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise
from typing import Any

from emoberta_cnn.data.columns import KNOWN, NAMES, is_text_name, key_of, plain
from emoberta_cnn.data.options import ReadOptions
from emoberta_cnn.data.readers.file import Record, Rows, peek
from emoberta_cnn.data.readers.shapes import NAMED, are_chat_roles, find_openings, split_turns
from emoberta_cnn.data.times import read_time
from emoberta_cnn.errors import InputError

KEYS = ("messages", "conversations", "conversation", "turns", "utterances", "dialogue", "dialog", "chat")
IDS = KNOWN["conversation"] | {"id"}
MAIN_TEXTS = {name for tier in NAMES["text"][:2] for name in tier.split()}
TURN_FIELDS = (KNOWN["speaker"] | KNOWN["time"]) - {"name"}  # a part of one message has none, but a tool has a name
OWN_LABELS = {name for tier in NAMES["label"][:3] for name in tier.split()}
FACT_CHARACTERS = 10_000  # a recording's whole text, repeated on each of its turns, would grow as their square
NESTED = (list, dict)


def flatten(rows: Rows, options: ReadOptions) -> Rows:
    """A row for each message. Ordinary rows pass through."""
    head, records = peek(rows.records)
    if column := _transcript_column(head, options):
        records = (record | {column: _cell_turns(record.get(column))} for record in records)
        options = replace(options, text_column=column)
    is_whole = column or any(turns_key(record, options) for record in head)
    return replace(rows, records=_flat(records, options), types={} if is_whole else rows.types)


def turns_key(record: Record, options: ReadOptions) -> str | None:
    """The field that holds the record's turns, if it is a whole conversation."""
    nested = {key: value for key, value in record.items() if isinstance(value, NESTED)}
    for key, value in nested.items():
        if not (is_text_name(key, options) and isinstance(value, list)):
            continue
        is_usual = plain(key) in KNOWN["text"] - {"transcript"}  # then it may be the parts of one message
        if _all_have(value, TURN_FIELDS) or _side_lists(record, key) or not (is_usual or _all_have(value, {"type"})):
            return key
    for key, value in nested.items():
        if key.lower() in KEYS and (isinstance(value, list) or _is_columns(value)):
            return key
    if not nested or any(
        is_text_name(key, options) if options.text_column else plain(key) in MAIN_TEXTS for key in record
    ):
        return None
    texts = {plain(options.text_column)} if options.text_column else KNOWN["text"]
    lists = [key for key, value in nested.items() if _all_have(value, texts) and not is_text_name(key, options)]
    return lists[0] if len(lists) == 1 else None


def facts(conversation: Record) -> Record:
    """A conversation's own plain fields, as columns of its turns."""
    own = {key: value for key, value in conversation.items() if isinstance(value, str | int | float)}
    short = {key: value for key, value in own.items() if len(str(value)) <= FACT_CHARACTERS}
    return {f"conversation.{key}": value for key, value in short.items() if plain(key) not in IDS}


def unused_name(name: str, names: set[str]) -> str:
    """Two conversations stay two, whatever their ids."""
    while name in names:
        name += f" ({len(names) + 1})"
    names.add(name)
    return name


def _flat(records: Iterable[Record], options: ReadOptions) -> Iterator[Record]:
    names: set[str] = set()
    for record in records:
        if key := turns_key(record, options):
            yield from _messages(record, key, options, names)
        else:
            yield record


def _messages(record: Record, key: str, options: ReadOptions, names: set[str]) -> Iterator[Record]:
    items = _transposed(record[key]) if isinstance(record[key], dict) else record[key]
    inner = [turns_key(item, options) if isinstance(item, dict) else None for item in items]
    if items and all(inner):
        for item, own_key in zip(items, inner, strict=True):
            yield from _messages(item, own_key or "", options, names)
        return
    ids = (str(value) for name, value in record.items() if plain(name) in IDS and isinstance(value, str | int | float))
    name = unused_name(next(ids, "").strip() or str(len(names) + 1), names)
    shared, beside = facts(record), _side_lists(record, key)
    is_named = bool(options.text_column) and is_text_name(key, options)
    numbers = range(len(items), 0, -1) if _is_newest_first(items) else range(1, len(items) + 1)
    for index, (number, item) in enumerate(zip(numbers, items, strict=True)):
        message = {"text": item} if isinstance(item, str) else item
        if not isinstance(message, dict):
            raise InputError(f"conversation {name}, message {index + 1} of {key!r} must be an object or a string")
        message = {column: values[index] for column, values in beside.items()} | message
        renamed = {field: f"{field}_input" for field in message if plain(field) in ("conversation", "turn")}
        if is_named:  # the user named the list, so its texts go by that name
            renamed[_text_key(message, key)] = key
        own = {renamed.get(field, field): value for field, value in message.items()}
        yield {"conversation": name, "turn": number} | own | shared


def _text_key(message: Record, key: str) -> str:
    if found := key_of(message, "text"):
        return found
    raise InputError(
        f"the items of {key!r} have the fields {', '.join(map(repr, list(message)[:20]))}; "
        f"in place of --text-column, give --mapping turns={key} text=FIELD speaker=FIELD"
    )


def _all_have(items: Any, names: set[str]) -> bool:
    if not (isinstance(items, list) and items):
        return False
    return all(isinstance(item, dict) and not names.isdisjoint(map(plain, item)) for item in items)


def _is_columns(value: Record) -> bool:
    return all(isinstance(each, list) for each in value.values()) and len(set(map(len, value.values()))) == 1


def _transposed(columns: Record) -> list[Record]:
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def _side_lists(record: Record, key: str) -> Record:
    """Lists with an entry for each text of a list of texts, as the Hub's dialogue data sets have for labels."""
    texts = record[key]
    if not (isinstance(texts, list) and all(isinstance(text, str) for text in texts)):
        return {}
    lists = {name: own for name, own in record.items() if name != key and isinstance(own, list)}
    singular = {name: name[:-1] if plain(name) in ("speakers", "emotions", "roles") else name for name in lists}
    of_turns = [name for name in lists if plain(singular[name]) in KNOWN["speaker"] | OWN_LABELS]
    if key.lower() not in KEYS and not any(len(lists[name]) == len(texts) for name in of_turns):
        return {}
    return {singular[name]: own for name, own in lists.items() if len(own) == len(texts)}


def _is_newest_first(items: list[Any]) -> bool:
    """Only times that name their day beyond doubt can overrule a list's order."""
    key = key_of(items[0], "time") if len(items) > 1 and isinstance(items[0], dict) else None
    values = [item.get(key) if isinstance(item, dict) else None for item in items] if key else [None]
    if not all(isinstance(value, str | int | float) for value in values):
        return False
    times = [read_time(str(value)).instant for value in values]
    return times[0] > times[-1] and all(one >= other for one, other in pairwise(times))


def _transcript_column(head: list[Record], options: ReadOptions) -> str | None:
    """The text column, if most of its cells are transcripts. A row with a speaker or a label is one turn."""
    if not head or options.speaker_column or options.label_column or options.label_columns:
        return None
    keys = [key for key in head[0] if is_text_name(key, options)]
    if not keys or not (OWN_LABELS | {"speaker", "author", "sender", "role", "from"}).isdisjoint(map(plain, head[0])):
        return None
    column = keys[0] if options.text_column else key_of(head[0], "text") or ""
    is_called_one = plain(column) in (*KEYS, "transcript")

    def is_transcript(cell: Any) -> bool:
        names = [turn.get("speaker") for turn in _cell_turns(cell)] if isinstance(cell, str) else []
        is_chat = is_called_one or are_chat_roles(names) or len(set(names)) <= 0.7 * len(names)
        return len(set(names)) > 1 and None not in names and is_chat

    return column if 2 * sum(is_transcript(record.get(column)) for record in head) > len(head) else None


def _cell_turns(cell: Any) -> list[Record]:
    if not isinstance(cell, str):
        return [{"text": cell}]
    text = cell.replace("\r\n", "\n").strip()
    openings = find_openings(NAMED, text)
    # In "Human: ... Assistant: ...", a line such as "Ingredients:" is part of an answer.
    roles = [each for each in openings if each.speaker in ("Human", "Assistant", "User")]
    openings = roles if {"Assistant"} < {each.speaker for each in roles} else openings
    before = text[: openings[0].start].strip() if openings else text
    turns = zip(openings, split_turns(openings, text), strict=True)
    nameless = [{"text": before}] if before or not openings else []
    return nameless + [{"speaker": opening.speaker, "text": said} for opening, said in turns]
