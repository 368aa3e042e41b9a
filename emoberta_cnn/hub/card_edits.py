"""Writes a card anew, and keeps what its user wrote.

A card's parts are its metadata fields and its `##` sections. A comment at its end holds a digest of each part as it was
generated. A part that still matches is ours to replace; any other is the user's.
"""

import hashlib
import json
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from emoberta_cnn.errors import InputError, log

FRONT = re.compile(r"\s*---[ \t]*\n(.*?)^---[ \t]*$", re.DOTALL | re.MULTILINE)
NOTE = "Edit freely. By these digests, emoberta-cnn tells your changes from its own text, and keeps them."
STAMP = re.compile(rf"<!-- {re.escape(NOTE)} (.*?) -->", re.DOTALL)
OPENING = "# opening"  # the key of the text before the first section; a section's key is its heading
ALWAYS_NEW = ("library_name", "configs", "dataset_info")  # they tell the libraries how to load the files


@dataclass
class Card:
    parts: dict[str, Any]
    generated: dict[str, str] = field(default_factory=dict)  # a digest for each key
    copied: list[str] = field(default_factory=list)  # digests of the edits that were pushed from a folder

    @classmethod
    def fresh(cls, metadata: dict[str, Any], body: str) -> Card:
        parts = {key: value for key, value in metadata.items() if value} | _sections(body)
        return cls(parts, {key: _digest(part) for key, part in parts.items()})

    @classmethod
    def parse(cls, text: str) -> Card:
        front = FRONT.match(text)
        metadata = (yaml.safe_load(front[1]) if front else None) or {}
        body, stamp = text[front.end() if front else 0 :], STAMP.search(text)
        card = cls({str(key): value for key, value in dict(metadata).items()} | _sections(STAMP.sub("", body)))
        with suppress(ValueError, TypeError):  # without its digests, a card is taken for an older one
            card.generated, card.copied = json.loads(stamp[1] if stamp else "")
        return card

    def is_edited(self, key: str) -> bool:
        return key in self.parts and _digest(self.parts[key]) != self.generated.get(key)

    def __str__(self) -> str:
        metadata = {key: part for key, part in self.parts.items() if not key.startswith("#")}
        sections = [part for key, part in self.parts.items() if key.startswith("#")]
        front = f"---\n{yaml.safe_dump(metadata, sort_keys=False, allow_unicode=True)}---"
        return "\n\n".join([front, *sections, f"<!-- {NOTE} {json.dumps([self.generated, self.copied])} -->\n"])


def read_card(path: Path, name: str, earlier: Callable[[], Iterable[Card]]) -> Card:
    """The card of `name`, empty if there is none. One without digests is compared with the `earlier` ones."""
    try:
        card = Card.parse(path.read_text(encoding="utf-8-sig") if path.is_file() else "")
    except (yaml.YAMLError, ValueError, TypeError) as error:
        raise InputError(f"the README.md of {name} must be UTF-8, with valid YAML at its top: {error}") from error
    if card.parts and not card.generated:
        for other in earlier():
            for key in card.parts.keys() & other.parts.keys():
                digest = _digest(other.parts[key])
                if key not in card.generated or _added(card.parts[key], digest) is not None:
                    card.generated[key] = digest
    return card


def keep_edits(new: Card, old: Card, name: str) -> Card:
    """`new`, with the changes that the user made to `old`, the card of `name`."""
    parts, clashes = {}, []
    for key in _order(list(old.parts), list(new.parts)):
        ours, theirs, digest = new.parts.get(key), old.parts.get(key), old.generated.get(key)
        if key in ALWAYS_NEW or (new.is_edited(key) and (not old.is_edited(key) or _digest(theirs) in old.copied)):
            parts[key] = ours
        elif theirs is None:
            parts[key] = None if digest else ours  # the user removed it, or it is new
        elif (added := _added(theirs, digest)) is not None:
            parts[key] = ours if added in str(ours or "") else f"{ours or ''}{added}".lstrip("\n")
        else:
            parts[key] = theirs
            if ours not in (None, theirs) and _digest(ours) != digest:
                clashes.append(key.lstrip("# "))
    if clashes:
        log.warning("Kept your text in the card of %s, so these are not up to date: %s.", name, ", ".join(clashes))
    copied = [_digest(part) for key, part in parts.items() if new.is_edited(key) and part == new.parts[key]]
    return Card({key: part for key, part in parts.items() if part is not None}, new.generated, copied)


def _sections(body: str) -> dict[str, str]:
    sections: dict[str, str] = {}
    for text in re.split(r"\n\n(?=## )", "\n\n" + body.lstrip("\n")):
        key = text.partition("\n")[0].rstrip() if text.startswith("## ") else OPENING
        while key in sections:
            key += " "
        if text.strip():
            sections[key] = text.rstrip().lstrip("\n")
    return sections


def _order(old: list[str], new: list[str]) -> list[str]:
    """The user's order, with each new key before the one that follows it in `new`."""
    keys, place = list(old), len(old)
    for key in reversed(new):
        if key not in keys:
            keys.insert(0 if key == OPENING else place, key)
        place = keys.index(key)
    return keys


def _added(part: Any, digest: str | None) -> str | None:
    """The lines that follow the generated text, if that is unchanged; otherwise None."""
    if _digest(part) == digest:
        return ""
    ends = [match.start() for match in re.finditer("\n", part)] if isinstance(part, str) else []
    return next((part[end:] for end in ends if _digest(part[:end]) == digest), None)


def _digest(part: Any) -> str:
    return hashlib.sha256(json.dumps(part, sort_keys=True, default=str).encode()).hexdigest()[:8]
