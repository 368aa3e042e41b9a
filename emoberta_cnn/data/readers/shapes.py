"""Transcripts differ in the shape of the line that opens a turn. The lines up to the next such line are its text."""

import re
from collections.abc import Iterable
from typing import NamedTuple

GAP = r"[^\S\n]"
CLOCK = rf"\d{{1,2}}:\d\d(?::\d\d)?(?:[.,]\d{{1,6}})?(?:{GAP}?[AaPp][Mm])?"
TIME = rf"(?P<time>(?:\d{{1,4}}[./-]\d\d?[./-]\d{{1,4}},?[ T])?{CLOCK}Z?)"
SPAN = r"\[(?P<time>[\d:.,]{5,15}) ?--?> ?[\d:.,]{5,15}\]"
NAME = r"(?P<name>[^\s:,!?\"][^:!?\"\n]{0,49}?)"
ANY_NAME = r"(?P<speaker>[^\s:][^:\n]{0,79}?)"  # where the rest of the line leaves no doubt
NUMBERED = r"[(\[](?P<speaker>(?i:speaker)[ _]?[\w?]{1,10})[)\]]:?"
COLON = rf" ?:(?:{GAP}+|$)"
SPACES = rf"{GAP}{{1,8}}"
FROM, TO = "(?:From|Von|Van|De|Da)", "(?:[Tt]o|an|aan|à|a|para)"  # Zoom writes these in its user's language

SHAPES = {
    name: re.compile(f"^{pattern}", re.MULTILINE)
    for name, pattern in {
        "Name: text": rf"(?:\[[\d:., /-]{{4,30}}\]{GAP}{{0,8}})?{NAME}{COLON}",
        "Zoom chat": rf"{TIME}{SPACES}{FROM}{SPACES}{ANY_NAME}(?:{SPACES}{TO}{SPACES}[^:\n]{{1,100}})?{GAP}?{COLON}",
        "Zoom chat, from the cloud": rf"{TIME}\t{ANY_NAME}{COLON}",
        "Zoom captions": rf"\[{ANY_NAME}\]{SPACES}{TIME}$",
        "Teams, as Markdown": rf"\*\*{ANY_NAME}\*\*{GAP}{{0,8}}{TIME}(?!\S)",
        "Teams, older": rf"(?P<time>\d+:\d+:[\d.]+) --> [\d:.]+\n{NAME}$",
        "Otter and Teams": rf"(?:{NAME}(?:\t|{GAP}{{2,8}})|(?={CLOCK}$)){TIME}(?!\S)",
        "Name 0:01": rf"{NAME}(?<![\s,a-z]at)(?<![\s,]){GAP}{TIME}$",
        "Name (0:01): text": rf"{NAME}{GAP}?[(\[]{TIME}[)\]](?:{COLON}|$)",
        "0:01 Name: text": rf"[(\[]?{TIME}[)\]]?{SPACES}(?:[-\u2013|] )?{NAME}{COLON}",
        "**Name:** text": rf"\*\*{NAME}(?::\*\*|\*\*:)",
        "IRC": rf"\[?{TIME}\]? <[ @+]?(?P<speaker>[^\s<>]{{1,50}})>",
        "whisper.cpp": rf"(?:{SPAN}{SPACES})?{NUMBERED}",
        "Whisper": SPAN,
    }.items()
}
NAMED = SHAPES["Name: text"]
DATED = re.compile(r"\d{1,4}[./-]\d\d?[./-]\d\d")
CHAT_ROLES = {"human", "user", "assistant", "customer", "agent", "bot", "client", "visitor", "caller", "operator"}


class Opening(NamedTuple):
    start: int
    end: int
    speaker: str | None
    time: str | None


def find_openings(shape: re.Pattern[str], text: str) -> list[Opening]:
    found = ((match, match.groupdict()) for match in shape.finditer(text))
    return [
        Opening(*match.span(), _bare(own.get("name") or own.get("speaker") or "") or None, own.get("time"))
        for match, own in found
        if _is_name(own.get("name") or "")
    ]


def split_name(line: str) -> tuple[str | None, str]:
    for shape in (NAMED, SHAPES["whisper.cpp"]):
        if openings := find_openings(shape, line):
            return openings[0].speaker, line[openings[0].end :].lstrip()
    return None, line


def split_turns(openings: list[Opening], text: str) -> list[str]:
    stops = [*(opening.start for opening in openings[1:]), len(text)]
    return [text[opening.end : stop].strip() for opening, stop in zip(openings, stops, strict=False)]


def are_chat_roles(names: Iterable[str | None]) -> bool:
    return len(CHAT_ROLES.intersection(name.lower() for name in names if name)) > 1


def _is_name(name: str) -> bool:
    """A few words. "So here's the thing" is no name, and nor is anything with a date in it."""
    words = name.split()
    return (len(words) <= 2 or (len(words) <= 5 and not words[-1].islower())) and not DATED.search(name)


def _bare(name: str) -> str:
    name = name.strip()
    return name[1:-1] if len(name) > 2 and name[0] + name[-1] == "[]" else name
