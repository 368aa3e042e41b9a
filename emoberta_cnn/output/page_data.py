"""What the page shows. `templates/page/data.js` unpacks it."""

import hashlib
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from emoberta_cnn.data.columns import called
from emoberta_cnn.data.options import ReadOptions
from emoberta_cnn.inference.words import MarkedWords
from emoberta_cnn.output.colours import colours, is_neutral
from emoberta_cnn.output.labelling import labelling_order
from emoberta_cnn.output.predictions import Line, Predictions
from emoberta_cnn.output.speakers import CountedSpeakers, serves
from emoberta_cnn.output.summary import summarise
from emoberta_cnn.output.times import turn_times
from tokenization_emoberta_cnn import is_silent

AGENT_COLUMNS = ("agent", "agentname", "assignee", "assigneename", "assignedto", "handledby", "agentid", "assigneeid")
QUOTED_CHARACTERS = 240


class Person(NamedTuple):
    name: str | None
    role: str | None
    counted: bool
    silent: bool


class PageTurn(NamedTuple):
    """Sent as a list, since the fields' names would outweigh their values."""

    row: int
    person: int
    pieces: list[str]  # the text: plain, marked, plain, ...
    time: int | str | None
    language: str
    label: int = -1
    percent: int = 0
    trouble: float | None = None
    upset: int = 0
    cut: int = 0
    emotions: list[str] | None = None


def page_data(
    predictions: Predictions, speakers: CountedSpeakers, words: MarkedWords, options: ReadOptions, name: str, model: str
) -> dict[str, Any]:
    """`name` is the input's, and `options` are those that it was read with."""
    scores, turns = predictions.scores, _Turns(predictions, speakers, words, options)
    groups = list(_named_apart(predictions.conversations()))
    summaries = ((summarise(title, lines, scores, speakers), lines) for title, lines in groups)
    conversations = [
        {
            "name": own.conversation,
            "trouble": own.trouble,
            "ending": own.ending,
            "upsetTurns": own.upset_turns,
            "quote": (own.worst_text or "")[:QUOTED_CHARACTERS],
            "shares": own.shares,
            "agents": turns.agents(lines),
            "turns": list(map(turns.turn, lines)),
        }
        for own, lines in sorted(summaries, key=lambda pair: pair[0].rank)
    ]
    counted = {line.row: line.text for _, lines in groups for line in lines if speakers.count(line.aliases)}
    return {
        "name": name,
        "model": model,
        "fingerprint": _fingerprint(groups),
        "ranked": str(speakers),
        "labels": scores.labels,
        "colours": colours(scores.labels),
        "neutral": turns.neutral,
        "negative": scores.scheme.negative,
        "multiLabel": bool(scores.scheme.label_thresholds),
        "people": [person._asdict() for person in turns.people],
        "fields": PageTurn._fields,
        "conversations": conversations,
        "queue": labelling_order(scores, counted),
    }


class _Turns:
    """Packs turns, and gathers the people who speak in them."""

    def __init__(
        self, predictions: Predictions, speakers: CountedSpeakers, words: MarkedWords, options: ReadOptions
    ) -> None:
        self.source, self.scores, self.speakers, self.words = predictions.source, predictions.scores, speakers, words
        self.times = turn_times(self.source, options)
        self.best = self.scores.probabilities.argmax(1).tolist()
        self.neutral = list(map(is_neutral, self.scores.labels))
        self.serving = set(filter(serves, self.source.speakers))
        self.agent_column = called(self.source.columns, AGENT_COLUMNS)
        self.people: dict[Person, int] = {}

    def turn(self, line: Line) -> PageTurn:
        row, scores = line.row, self.scores
        plain = PageTurn(row, self._person(line), [line.text], self.times[row], scores.languages.item(row))
        if not scores.scored[row]:
            return plain
        label, probabilities = self.best[row], scores.probabilities[row].tolist()
        marked = [] if self.neutral[label] else self.words.spans(row, line.text)
        edges = [0, *(edge for span in marked for edge in span)]
        trouble, upset = scores.verdict(row)
        return plain._replace(
            pieces=[line.text[start:stop] for start, stop in zip(edges, [*edges[1:], None], strict=True)],
            label=label,
            percent=round(100 * probabilities[label]),
            trouble=trouble and round(trouble, 2),
            upset=int(bool(upset)),
            cut=int(scores.cut[row]),
            emotions=scores.scheme.emotions(probabilities),
        )

    def agents(self, lines: list[Line]) -> list[str]:
        """From a column that names them; or else the serving side; or else those whom `--speakers` leaves out."""
        if self.agent_column:
            cells = (self.source.records[line.row].get(self.agent_column) for line in lines)
            if named := {str(cell).strip() for cell in cells if type(cell) in (str, int)} - {""}:
                return sorted(named)
        own = (line for line in lines if self.scores.scored[line.row] and self._is_agent(line))
        return sorted({line.speaker for line in own if line.speaker})

    def _is_agent(self, line: Line) -> bool:
        return not (self.serving.isdisjoint(line.aliases) if self.serving else self.speakers.count(line.aliases))

    def _person(self, line: Line) -> int:
        record = self.source.records[line.row]
        # A human developer's turns would be passed over if the download gave them that role.
        role = None if is_silent(record.role) else record.role or None
        person = Person(line.speaker, role, self.speakers.count(line.aliases), record.is_silent)
        return self.people.setdefault(person, len(self.people))


def _named_apart(groups: Iterable[tuple[str, list[Line]]]) -> Iterator[tuple[str, list[Line]]]:
    """Addresses and the download tell conversations apart by name alone."""
    taken = set()
    for name, lines in groups:
        while name in taken:
            name += f" (row {lines[0].row + 1})"
        taken.add(name)
        yield name, lines


def _fingerprint(groups: list[tuple[str, list[Line]]]) -> str:
    """Corrections are kept under it. It leaves the scores out, so that they outlast a change of model."""
    digest = hashlib.sha256()
    for _, lines in groups:
        digest.update(ascii([(line.row, line.speaker, line.text) for line in lines]).encode())
    return digest.hexdigest()[:16]
