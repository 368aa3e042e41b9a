"""Speech comes in pieces, as words or as captions. Those that one speaker says in a row are one turn."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from operator import attrgetter
from typing import Any, NamedTuple

from emoberta_cnn.data.readers.file import File, Record

TURN_CHARACTERS = 1000  # a longer speech goes on as a new turn, so that none of it is cut
PAUSE_SECONDS = 30  # a longer silence ends a turn
SENTENCE_ENDS = (".", "?", "!", "\u3002")


class Piece(NamedTuple):
    start: float
    end: float
    speaker: Any
    text: str
    opens: bool  # whether it starts a turn when there are no speakers to go by


def join_pieces(pieces: Iterable[Piece]) -> Iterator[Piece]:
    turn = None
    for piece in pieces:
        if (
            turn
            and piece.speaker == turn.speaker
            and (piece.speaker is not None or not piece.opens)
            and piece.start - turn.end <= PAUSE_SECONDS
            and len(turn.text) + len(piece.text) < TURN_CHARACTERS
        ):
            turn = turn._replace(end=piece.end, text=f"{turn.text} {piece.text}")
        else:
            yield from [turn] if turn else []
            turn = piece
    yield from [turn] if turn else []


def deepgram(response: Record, _: File) -> list[Record]:
    """Its utterances, if they were asked for, or else its words."""
    results = response["results"]
    channels = results.get("channels") or []

    def speaker(item: Record, channel: int | None) -> Any:
        if len(channels) > 1:
            return f"channel {channel}" + (f", speaker {item['speaker']}" if item.get("speaker") else "")
        return item.get("speaker")

    if utterances := sorted(results.get("utterances") or [], key=lambda each: each["start"]):
        return [
            each | {"speaker": speaker(each, each.get("channel")), "text": each["transcript"]} for each in utterances
        ]
    return _from_words(
        [
            Piece(word["start"], word["end"], speaker(word, number), word.get("punctuated_word") or word["word"], False)
            for word in channel["alternatives"][0]["words"]
        ]
        for number, channel in enumerate(channels)
    )


def aws(job: Record, _: File) -> list[Record]:
    results = job["results"]
    if channels := (results.get("channel_labels") or {}).get("channels"):
        return _from_words(_aws_words(each["items"], [], each["channel_label"]) for each in channels)
    labels = results.get("speaker_labels") or {}
    return _from_words([_aws_words(results["items"], labels.get("segments", []), None)])


def _aws_words(items: list[Record], segments: list[Record], channel: str | None) -> list[Piece]:
    """Older jobs say who speaks only by `segments` of time. Punctuation has no time, and joins the word before it."""
    starts = [float(segment["start_time"]) for segment in segments]
    words: list[Piece] = []
    for item in items:
        text = item["alternatives"][0]["content"]
        if item.get("type") != "punctuation":
            start = float(item["start_time"])
            segment = segments[max(bisect_right(starts, start) - 1, 0)] if segments else {}
            speaker = channel or item.get("speaker_label") or segment.get("speaker_label")
            words.append(Piece(start, float(item["end_time"]), speaker, text, False))
        elif words and len(words[-1].text) < TURN_CHARACTERS:
            words[-1] = words[-1]._replace(text=words[-1].text + text)
    return words


def _from_words(channels: Iterable[list[Piece]]) -> list[Record]:
    """Sentences are made first, so that two people who talk at once are not shuffled word by word."""
    sentences = sorted((each for words in channels for each in _sentences(words)), key=attrgetter("start"))
    return [
        {"start": turn.start, "end": turn.end, "speaker": turn.speaker, "text": turn.text}
        for turn in join_pieces(sentences)
    ]


def _sentences(words: list[Piece]) -> Iterator[Piece]:
    first = 0
    for index, (word, after) in enumerate(zip(words, [*words[1:], None], strict=False), 1):
        if after is None or word.text.endswith(SENTENCE_ENDS) or after.start - word.end > 1:  # or a second's silence
            yield from (each._replace(opens=True) for each in join_pieces(words[first:index]))
            first = index
