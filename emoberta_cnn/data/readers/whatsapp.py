"""WhatsApp's exported chats, from Android and iOS. The file's order is the chat's, so dates are only recognised."""

import re
from collections.abc import Iterator
from pathlib import Path

from emoberta_cnn.data import limits
from emoberta_cnn.data.options import ReadOptions
from emoberta_cnn.data.readers.text import Record, read_whole
from emoberta_cnn.errors import log

DATE = r"(?:\d{1,4}[./-] ?\d{1,2}[./-] ?\d{1,4}\.?|\d{1,2}[ -]\w{3,9}\.?[ -]\d{2,4}|\w{3,9} \d{1,2}, \d{4})"
CLOCK = r"(?:[^\W\d]{2,5}\s?)?\d{1,2}[:.]\d\d(?:[:.]\d\d)?(?:\s?[^\W\d]{1,6}\.?(?:\s?[^\W\d]\.?)?)?"
WHEN = rf"(?:{DATE},?\s{CLOCK}|{CLOCK},\s{DATE})"
STAMP = re.compile(rf"[\u200e\u200f\ufeff]?(?:\[({WHEN})\]:?\s|({WHEN})\s[-\u2013]\s)")
NOTICE = re.compile(r" (?:created group|changed (?:the|this) (?:subject|group)) ")
# iOS marks what the app itself wrote with U+200E; Android has no mark.
APP_TEXT = re.compile(
    r"^\u200e.*|\s?\u200e(?:<[^<>]{1,200}>|[\w ]{1,20} omitted)$|\s?<This message was edited>$"
    r"|^(?:<Media omitted>|This message was deleted|You deleted this message|Missed (?:voice|video) call)\.?$"
    r"|^\S+ \(file attached\)$"
)


def read(path: Path, options: ReadOptions) -> Iterator[Record]:
    turn = skipped = 0
    for time, lines in _entries(read_whole(path, options, limits.TRANSCRIPT_BYTES)):
        speaker, colon, first = lines[0].partition(": ")
        text = "\n".join([APP_TEXT.sub("", line) for line in (first, *lines[1:])]).strip()
        if not (time and colon and text) or NOTICE.search(speaker):
            skipped += 1
            continue
        turn += 1
        speaker = speaker.strip("\u200e\u202a\u202c\u202f~ ") or speaker
        yield {"conversation": path.stem, "turn": turn, "time": time, "speaker": speaker, "text": text}
    if skipped:
        log.info("Passed over %d notices and attachments.", skipped)


def _entries(text: str) -> Iterator[tuple[str | None, list[str]]]:
    time = None
    lines: list[str] = []
    for line in text.strip().split("\n"):
        if match := STAMP.match(line):
            if lines:
                yield time, lines
            time, lines = match[1] or match[2], [line[match.end() :]]
        else:
            lines.append(line)
    yield time, lines
