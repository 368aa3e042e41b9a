"""One self-contained page. The data rides in it as JSON, and the script draws only what is on screen."""

import base64
import hashlib
import json
from pathlib import Path
from typing import Any

from emoberta_cnn.files import write_text
from emoberta_cnn.inference.words import WordFinder
from emoberta_cnn.output.colours import colours
from emoberta_cnn.output.predictions import Line, Predictions
from emoberta_cnn.output.summary import Summary
from emoberta_cnn.templates import render, template_text


def write_page(predictions: Predictions, summary: Summary, words: WordFinder, path: Path) -> None:
    scores = predictions.scores
    scored, best = scores.scored.tolist(), scores.probabilities.argmax(1).tolist()

    def turn(line: Line) -> list[Any]:
        """Speaker, label, percent, whether it was cut, and the text in pieces: plain, marked, plain, ..."""
        if not scored[line.row]:
            return [line.speaker, -1, 0, 0, [line.text]]
        edges = [0, *(edge for span in words.strongest(line.text, scores.pulls[line.row]) for edge in span)]
        pieces = [line.text[start:stop] for start, stop in zip(edges, [*edges[1:], None], strict=True)]
        percent = round(100 * float(scores.probabilities[line.row, best[line.row]]))
        return [line.speaker, best[line.row], percent, int(scores.cut[line.row]), pieces]

    conversations = []
    for name, lines in predictions.conversations():
        _, trouble, _, _, *shares = summary.describe(lines, scores)
        conversations.append({"name": name, "trouble": trouble, "shares": shares, "turns": list(map(turn, lines))})
    conversations.sort(key=lambda each: 1 if each["trouble"] is None else -each["trouble"])
    data = {"labels": scores.labels, "colours": colours(scores.labels), "conversations": conversations}
    script = template_text("conversations.js")
    page = render(
        "conversations.html",
        # With no "<" left, nothing in the data can end its element.
        data=json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        negative=[scores.labels[index] for index in summary.negative],
        speakers=sorted(summary.speakers),
    )
    write_text(path, page)
