"""WhatsApp's exported chats, from Android and iOS. The file's order is the chat's, so dates are only recognised."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from emoberta_cnn.data import limits
from emoberta_cnn.data.readers.file import File, Record, Rows
from emoberta_cnn.data.readers.whatsapp_notices import MARKS, is_event, said
from emoberta_cnn.errors import InputError

WORD = r"[^\s\d:\[\]-]{1,12}"  # of any script: a month, "at", or a part of the day
DATE = (
    r"(?:\d{1,4}[./-] ?\d{1,2}[./-] ?\d{1,4}"
    rf"|\d{{1,2}}\.?[ /-](?:de )?{WORD}[ /-](?:de )?\d{{2,4}}|{WORD} \d{{1,2}}, \d{{4}}|\d{{4}}\w ?\d\d?\w ?\d\d?\w)"
)
CLOCK = r"\d{1,2}(?:[:.]| ?h ?)\d\d(?:[:.]\d\d| min \d\d s)?"
WORDS = rf"(?: ?{WORD}(?: {WORD}){{0,2}})?"
WHEN = re.compile(rf"{DATE}{WORDS} ?(?<!\d){CLOCK}{WORDS}|(?:{WORD} ?)?{CLOCK}{WORDS} {DATE}\.?")
FRAME = re.compile(rf"[{MARKS}]{{0,5}}\[([^\]]{{8,70}})\][{MARKS}]?:?\s|(.{{8,70}}?)\s[-\u2013]\s")
UNMARKED = str.maketrans("\u202f\xa0", "  ", MARKS)


class Stamp(NamedTuple):
    time: str
    is_ios: bool
    rest: str


def split_stamp(line: str) -> Stamp | None:
    """iOS puts a stamp in brackets, and Android a dash after it. What lies within depends on the locale."""
    if not (match := FRAME.match(line)):
        return None
    time = match[1] or match[2]
    fits = WHEN.fullmatch(" ".join(time.translate(UNMARKED).split()))
    return Stamp(time.strip(MARKS), bool(match[1]), line[match.end() :]) if fits else None


def is_chat(head: str) -> bool:
    stamps = list(map(split_stamp, head.split("\n")[:200]))
    spoken = [": " in stamp.rest for stamp in stamps if stamp]
    return any(stamps[:5]) and 5 * sum(spoken) >= len(spoken)


def read(file: File) -> Rows:
    return Rows(_records(file))


def _records(file: File) -> Iterator[Record]:
    turn = 0
    for stamp, more in _entries(file):
        name, colon, first = stamp.rest.partition(": ")
        text = said([first, *more], stamp.is_ios, is_first=not turn) if colon and not is_event(name) else ""
        if not text:
            file.passed_over["notices and attachments"] += 1
            continue
        turn += 1
        speaker = name.strip(f"{MARKS}\u202f~ ") or name
        yield {"conversation": file.title, "turn": turn, "time": stamp.time, "speaker": speaker, "text": text}


def _entries(file: File) -> Iterator[tuple[Stamp, list[str]]]:
    """A stamp of the other system's kind was pasted into a message."""
    last = None
    more: list[str] = []
    for line in file.read(limits.TRANSCRIPT_BYTES).strip().split("\n"):
        stamp = split_stamp(line)
        if stamp and (not last or stamp.is_ios == last.is_ios):
            if last:
                yield last, more
            last, more = stamp, []
        elif last:
            more.append(line)
        else:
            file.passed_over["lines above the first speaker"] += 1
    if not last:
        raise InputError(f"no line of {file.name} opens with a WhatsApp date and time; leave out --format")
    yield last, more
