"""A coloured transcript."""

import sys

from rich.console import Console
from rich.style import Style

from emoberta_cnn.output.colours import RED, colours
from emoberta_cnn.output.predictions import Predictions
from emoberta_cnn.output.terminal import printable


def print_transcript(predictions: Predictions) -> None:
    """Plain when the output is not a terminal, or NO_COLOR is set."""
    source, scores, console = predictions.source, predictions.scores, Console()
    width = max(map(len, scores.labels))
    tags = [printable(label).ljust(width) for label in scores.labels]
    tags.append("upset")
    if console.color_system and not console.no_color:
        system = console._color_system
        styles = (Style(color=colour, bold=True) for colour in [*colours(scores.labels), RED])
        tags = [style.render(tag, color_system=system) for style, tag in zip(styles, tags, strict=True)]
    best = scores.probabilities.argmax(1)

    def answer(row: int) -> str:
        """The label and its probability, then `trouble`, marked if the turn is upset."""
        label = f"{tags[best[row]]} {scores.probabilities[row, best[row]]:4.0%}"
        trouble, upset = scores.verdict(row)
        return label if trouble is None else f"{label}  trouble {trouble:4.0%} {tags[-1] if upset else '':5}"

    headed = bool(source.roles.conversation) and source.codes.max() > 0
    scored, blank = scores.scored, " " * (width + (25 if scores.scheme.negative else 5))
    for number, (name, lines) in enumerate(predictions.conversations()):
        if headed:
            print(*([""] if number else []), f"Conversation {printable(name)}", sep="\n")
        for row, speaker, text, _ in lines:
            said = printable(f"{speaker}: {text}" if speaker else text)
            shown = said.encode(sys.stdout.encoding, "replace").decode(sys.stdout.encoding)
            emotions = scores.scheme.emotions(scores.probabilities[row].tolist()) if scored[row] else None
            listed = [printable(f" [{', '.join(emotions)}]")] if emotions else []
            print(answer(row) if scored[row] else blank, "", shown, *listed)
