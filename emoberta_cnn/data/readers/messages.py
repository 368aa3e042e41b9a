"""Rows that each hold a whole conversation, as OpenAI's `messages` and ShareGPT's `conversations` do."""

from collections.abc import Iterable, Iterator

from emoberta_cnn.data.columns import KNOWN, plain
from emoberta_cnn.data.readers.text import Record
from emoberta_cnn.errors import InputError

KEYS = ("messages", "conversations", "conversation", "turns", "utterances", "dialogue", "dialog", "chat")
IDS = KNOWN["conversation"] | {"id"}


def turns_key(record: Record) -> str | None:
    for key, value in record.items():
        if isinstance(value, list) and key.lower() in KEYS:
            return key
    return None


def flatten(records: Iterable[Record]) -> Iterator[Record]:
    """A row for each message. Ordinary rows pass through."""
    names: set[str] = set()
    for record in records:
        if turns_key(record):
            yield from _messages(record, names)
        else:
            yield record


def _messages(record: Record, names: set[str]) -> Iterator[Record]:
    items = record[turns_key(record) or ""]
    if items and all(isinstance(item, dict) and turns_key(item) for item in items):
        for item in items:
            yield from _messages(item, names)
        return
    facts = {key: value for key, value in record.items() if isinstance(value, str | int | float)}
    name = next((str(value) for key, value in facts.items() if plain(key) in IDS), "").strip() or str(len(names) + 1)
    while name in names:  # two conversations stay two, whatever their ids
        name += f" ({len(names) + 1})"
    names.add(name)
    shared = {f"conversation.{key}": value for key, value in facts.items() if plain(key) not in IDS}
    for number, item in enumerate(items, 1):
        message = {"text": item} if isinstance(item, str) else item
        if not isinstance(message, dict):
            raise InputError(f"conversation {name}, message {number} must be an object or a string")
        own = {
            f"{key}_input" if plain(key) in ("conversation", "turn") else key: value for key, value in message.items()
        }
        yield {"conversation": name, "turn": number} | own | shared
