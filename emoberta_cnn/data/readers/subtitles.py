"""WebVTT and SRT."""

import html
import io
import re
from collections.abc import Iterator
from typing import Any

from emoberta_cnn.data import limits
from emoberta_cnn.data.readers.file import File, Rows
from emoberta_cnn.data.readers.shapes import split_name
from emoberta_cnn.data.readers.speech import PAUSE_SECONDS, Piece, join_pieces
from emoberta_cnn.errors import InputError

START = re.compile(r"WEBVTT|\d+[^\S\n]*\n\s*\d+:\d\d:\d\d[,.]\d+\s*-->")
TIMING = re.compile(r"[\d:.,]+\s*-->")
COMMENT = re.compile(r"(?:NOTE|STYLE|REGION)(?:\s|$)")
VOICE = re.compile(r"<v(?:\.[\w.-]{1,100})?\s([^<>]{1,200})>")
MARKUP = re.compile(r"</?(?:[biuvc]|font|lang|ruby|rt)\b[^<>]{0,200}>|<[\d:.]{5,15}>|\{\\[^{}]{0,50}\}", re.IGNORECASE)
FLICKER_SECONDS = 0.05


def read(file: File) -> Rows:
    cues = _cues(file, file.read(limits.TRANSCRIPT_BYTES).strip())
    records = (
        {"conversation": file.title, "turn": number, "start": _clock(turn.start), "end": _clock(turn.end)}
        | {"speaker": turn.speaker, "text": turn.text}
        for number, turn in enumerate(join_pieces(_pieces(cues)), 1)
    )
    return Rows(records)


def _cues(file: File, text: str) -> list[Any]:
    import webvtt
    from webvtt.errors import MalformedCaptionError, MalformedFileError

    is_vtt, blocks = text.startswith("WEBVTT"), _blocks(text)
    tidy = "WEBVTT\n\n" * is_vtt + "\n\n".join("\n".join(block if is_vtt else ["1", *block]) for block in blocks)
    try:
        cues = webvtt.from_buffer(io.StringIO(tidy), "vtt" if is_vtt else "srt").captions
    except (MalformedFileError, MalformedCaptionError) as error:
        raise InputError(f"{file.name} is not valid WebVTT or SRT: {error}") from error
    if len(cues) < len(blocks):  # the parser skips what it cannot read
        raise InputError(f"{file.name} has a cue with a malformed time")
    return cues


def _blocks(text: str) -> list[list[str]]:
    """Each cue's timing and lines. The parser would end a cue at any blank line, and lose the text after it."""
    lines = ["", *(" ".join(line.split()) for line in text.split("\n")), ""]
    blocks: list[list[str]] = []
    skipping = True
    for before, line, after in zip(lines, lines[1:], lines[2:], strict=False):
        if TIMING.match(line):
            blocks.append([line])
            skipping = False
        elif not before and COMMENT.match(line) and text.startswith("WEBVTT"):
            skipping = True
        elif line and not skipping and not (TIMING.match(after) and (not before or line.isdigit())):  # or a cue's id
            blocks[-1].append(line)
    return [block for block in blocks if len(block) > 1]


def _pieces(cues: list[Any]) -> Iterator[Piece]:
    # In a film, a stray "Listen:" is no speaker.
    named = sum(any(_named(_words(line))[0] for line in cue.lines) for cue in cues)
    has_names = named == len(cues) or (named > 1 and 10 * named >= len(cues))
    speaker, shown, last_end = None, "", 0.0
    for cue in cues:
        start, end = _seconds(cue.start), _seconds(cue.end)
        lines = cue.lines
        # Rolling captions show the last line again, above the new one or alone for an instant.
        rolls = start - last_end < FLICKER_SECONDS and (len(lines) > 1 or end - start < FLICKER_SECONDS)
        repeats = rolls and _words(lines[0]) == shown
        speaker, opens = None if start - last_end > PAUSE_SECONDS else speaker, True
        for line in lines[repeats:]:
            parts = VOICE.split(line)
            for voice, part in zip([None, *parts[1::2]], map(_words, parts[::2]), strict=True):
                name, text = _named(part) if has_names and not voice else (None, part)
                speaker = html.unescape(voice).strip() if voice else name or speaker
                if text:
                    yield Piece(start, end, speaker, text, opens)
                    opens = False
        shown, last_end = _words(lines[-1]), end


def _words(line: str) -> str:
    return html.unescape(MARKUP.sub("", line)).strip()


def _named(text: str) -> tuple[str | None, str]:
    speaker, rest = split_name(text.removeprefix("- ").removeprefix(">> "))
    return (speaker, rest) if speaker else (None, text)


def _seconds(clock: str) -> float:
    hours, minutes, seconds = map(float, clock.split(":"))
    return 3600 * hours + 60 * minutes + seconds


def _clock(seconds: float) -> str:
    minutes, rest = divmod(seconds, 60)
    return f"{minutes // 60:02.0f}:{minutes % 60:02.0f}:{rest:06.3f}"
