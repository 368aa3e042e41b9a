"""The corpora that carry this project's votes. `votes/README.md` describes the files and the rule."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

from emoberta_cnn.data.corpora.credits import EKMAN
from emoberta_cnn.data.corpora.download import download
from emoberta_cnn.data.labels import weighted_label
from emoberta_cnn.errors import InputError, log

VOTES = Path(__file__).with_name("votes")
IRC_LINE = re.compile(r"\[\d\d:\d\d\]\s+(?:<([^>]+)>|\* (\S+))\s?(.*)")
PERSONAL = {
    "URL": re.compile(r"\b(?:\w+://|www\.)\S+"),
    "EMAIL": re.compile(r"\S+@\S+"),
    "IP": re.compile(r"\b\d{1,3}(?:\.\d{1,3}){3}\b"),
    "PATH": re.compile(r"/home/\S+"),
}
type Record = dict[str, Any]


class VotedSource(NamedTuple):
    location: str  # repository and commit
    parse: Callable[[str], list[Any]]  # a file's lines, events or rows
    texts: Callable[[list[Any], list[Record]], list[str]]  # of one conversation, from those items and its votes


def _table(text: str, delimiter: str = ",") -> list[Record]:
    return list(csv.DictReader(io.StringIO(text), delimiter=delimiter))


def _field(name: str | None) -> Callable[[list[Any], list[Record]], list[str]]:
    """Takes the texts from one field or, with None, from the `field` that each vote names."""
    return lambda items, votes: [item[name or vote["field"]] for item, vote in zip(items, votes, strict=True)]


def _irc_texts(lines: list[str], _: list[Record]) -> list[str]:
    """Without stamps, the speakers' nicknames, links, addresses and personal paths."""
    matches = [IRC_LINE.match(line) for line in lines]
    nicknames = sorted({match[1] or match[2] for match in matches if match}, key=len, reverse=True)
    mention = re.compile(rf"(?<!\w)@?(?:{'|'.join(map(re.escape, nicknames))})(?!\w)\s?[:,>]*", re.IGNORECASE)
    texts = [match[3] if match else "" for match in matches]
    for name, pattern in PERSONAL.items():
        texts = [pattern.sub(name, text) for text in texts]
    return [" ".join(mention.sub(" ", text).split()).removeprefix(": ").strip(" ,") for text in texts]


SOURCES = {
    "ubuntu": VotedSource(
        "jkkummerfeld/irc-disentanglement/82ed04f9627a45d0d6f2ec3c8683c88eb408a0d5",
        lambda text: text.split("\n"),
        _irc_texts,
    ),
    "star": VotedSource(
        "RasaHQ/STAR/3058975092cdd09798e4a3a9e4ae135755824545", lambda text: json.loads(text)["Events"], _field("Text")
    ),
    "banking77": VotedSource(
        "PolyAI-LDN/task-specific-datasets/57ec275d8078af65b7731c2a98be812d844a6d6b", _table, _field("text")
    ),
    "convabuse": VotedSource("amandacurry/convabuse/c0a9469f48956e868276c605d499010ea3c7c0d0", _table, _field(None)),
    "multidogo": VotedSource(
        "awslabs/multi-domain-goal-oriented-dialogues-dataset/baa30639c4b271f394b81443c842193407cdf26d",
        partial(_table, delimiter="\t"),
        _field("utterance"),
    ),
}


def help_chats(folder: Path | None) -> Iterator[Record]:
    """The votes, joined to their text. That comes from `folder/<source>/`, a copy of each repository, or is fetched."""
    for name, source in SOURCES.items():
        votes = _read(VOTES / f"{name}.csv")
        names = sorted({vote["path"] for vote in votes})
        if folder and not (folder / name).is_dir():
            raise InputError(f"{folder / name} must hold a copy of {source.location}")
        log.info("Reading %d files of %s", len(names), source.location)
        with ThreadPoolExecutor(8) as pool:
            paths = pool.map((folder / name).joinpath if folder else partial(download, source.location), names)
            items = {own: source.parse(path.read_bytes().decode()) for own, path in zip(names, paths, strict=True)}
        for number, group in groupby(votes, key=lambda vote: vote["conversation"]):
            own = list(group)
            texts = source.texts([items[vote["path"]][int(vote["place"])] for vote in own], own)
            for vote, text in zip(own, texts, strict=True):
                yield _turn(vote | {"conversation": f"{name}-{number}", "text": text.strip()})


def written_chats(_: Path | None) -> Iterator[Record]:
    yield from map(_turn, _read(VOTES / "written-chats.csv"))
    for number, text in enumerate(pastes(), 1):
        yield {"conversation": f"paste-{number}", "text": text} | weighted_label({"neutral": 10})


def translated_chats(_: Path | None) -> Iterator[Record]:
    """`place` is the row of written-chats.csv that a text translates, and has the votes of."""
    originals = _read(VOTES / "written-chats.csv")
    for row in _read(VOTES / "translated-chats.csv"):
        yield _turn(originals[int(row["place"])] | {"text": row["text"]})


def pastes() -> list[str]:
    """Logs, code and the like, which carry no feeling of whoever pastes them."""
    return (VOTES / "pastes.txt").read_text(encoding="utf-8").strip().split("\n---\n")


def _read(path: Path) -> list[Record]:
    return _table(path.read_text(encoding="utf-8"))


def _turn(vote: Record) -> Record:
    own = {name: vote[name] for name in ("conversation", "speaker", "text")}
    return own | weighted_label({label: int(vote[label] or 0) for label in EKMAN})


VOTED = {"help-chats": help_chats, "written-chats": written_chats, "translated-chats": translated_chats}
