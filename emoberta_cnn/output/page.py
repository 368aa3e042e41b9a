"""One self-contained page. The data rides in it as JSON, and the script draws only what is on screen."""

import base64
import hashlib
import json
from pathlib import Path
from typing import Any

from emoberta_cnn.files import write_text
from emoberta_cnn.inference.words import MarkedWords
from emoberta_cnn.output.colours import colours
from emoberta_cnn.output.predictions import Line, Predictions
from emoberta_cnn.output.speakers import CountedSpeakers
from emoberta_cnn.output.summary import summarise
from emoberta_cnn.templates import render, template_text


def write_page(predictions: Predictions, speakers: CountedSpeakers, words: MarkedWords, path: Path) -> None:
    scores = predictions.scores
    scored, best = scores.scored.tolist(), scores.probabilities.argmax(1).tolist()

    def turn(line: Line) -> list[Any]:
        """Speaker, label, percent, whether it was cut, the text in pieces (plain, marked, plain, ...), and upset."""
        if not scored[line.row]:
            return [line.speaker, -1, 0, 0, [line.text], 0]
        marked = words.spans(line.row, line.text)
        edges = [0, *(edge for span in marked for edge in span)]
        pieces = [line.text[start:stop] for start, stop in zip(edges, [*edges[1:], None], strict=True)]
        percent = round(100 * float(scores.probabilities[line.row, best[line.row]]))
        upset = int(scores.upset[line.row])
        return [line.speaker, best[line.row], percent, int(scores.cut[line.row]), pieces, upset]

    summaries = ((summarise(name, lines, scores, speakers), lines) for name, lines in predictions.conversations())
    conversations = [
        {"name": own.conversation, "trouble": own.trouble, "shares": own.shares, "turns": list(map(turn, lines))}
        for own, lines in sorted(summaries, key=lambda pair: pair[0].rank)
    ]
    data = {"labels": scores.labels, "colours": colours(scores.labels), "conversations": conversations}
    script = template_text("conversations.js")
    page = render(
        "conversations.html",
        # With no "<" left, nothing in the data can end its element.
        data=json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        negative=scores.scheme.negative,
        speakers=speakers,
    )
    write_text(path, page)
