"""WebVTT and SRT. Cues that one speaker says in a row are one turn."""

import html
import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from emoberta_cnn.data import limits
from emoberta_cnn.data.options import ReadOptions
from emoberta_cnn.data.readers.plain_text import split_name
from emoberta_cnn.data.readers.text import Record, read_whole
from emoberta_cnn.errors import InputError

START = re.compile(r"WEBVTT|\d+\s*\n\d+:\d\d:\d\d[,.]\d+ *-->")
TIMING = re.compile(r"^[^\S\n]*[\d:.,]+[^\S\n]*-->.*\n(?=.*\S)", re.MULTILINE)
VOICE = re.compile(r"<v(?:\.[\w.-]+)?\s([^<>]{1,200})>")
MARKUP = re.compile(r"</?(?:[biuvc]|font|lang|ruby|rt)\b[^<>]{0,200}>|<[\d:.]{5,15}>|\{\\[^{}]{0,50}\}", re.IGNORECASE)
TURN_CHARACTERS = 1000  # a longer speech goes on as a new turn, so that none of it is cut


def read(path: Path, options: ReadOptions) -> Iterator[Record]:
    turns: list[Record] = []
    for cue in _cues(path, read_whole(path, options, limits.TRANSCRIPT_BYTES).strip()):
        for index, (named, text) in enumerate(filter(lambda pair: pair[1], map(_line, cue.lines))):
            last = turns[-1] if turns else {}
            speaker = named or last.get("speaker")
            goes_on = last and speaker == last["speaker"] and (speaker or index)
            if goes_on and len(last["text"]) + len(text) < TURN_CHARACTERS:
                last.update(end=cue.end, text=f"{last['text']} {text}")
            else:
                place = {"conversation": path.stem, "turn": len(turns) + 1, "start": cue.start, "end": cue.end}
                turns.append(place | {"speaker": speaker, "text": text})
    yield from turns


def _cues(path: Path, text: str) -> list[Any]:
    import webvtt
    from webvtt.errors import MalformedCaptionError, MalformedFileError

    text = TIMING.sub(lambda line: " ".join(line[0].split()) + "\n", text)
    text = "\n".join(line.strip() for line in text.split("\n"))
    try:
        cues = webvtt.from_buffer(io.StringIO(text), "vtt" if text.startswith("WEBVTT") else "srt").captions
    except (MalformedFileError, MalformedCaptionError) as error:
        raise InputError(f"{path.name} is not valid WebVTT or SRT: {error}") from error
    if len(cues) < len(TIMING.findall(text)):  # the parser skips what it cannot read
        raise InputError(f"{path.name} has a cue with a malformed time, or no empty line before it")
    return cues


def _line(line: str) -> tuple[str | None, str]:
    line = " ".join(line.split())
    text = html.unescape(MARKUP.sub("", line)).strip()
    if voice := VOICE.search(line):
        return html.unescape(voice[1]).strip(), text
    speaker, rest = split_name(text.removeprefix("- ").removeprefix(">> "))
    return (speaker, rest) if speaker else (None, text)
