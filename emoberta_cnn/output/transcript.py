"""A coloured transcript."""

import sys

from rich.console import Console
from rich.style import Style

from emoberta_cnn.output.colours import colours
from emoberta_cnn.output.predictions import Predictions
from emoberta_cnn.output.terminal import printable


def print_transcript(predictions: Predictions) -> None:
    """Plain when the output is not a terminal, or NO_COLOR is set."""
    source, scores, console = predictions.source, predictions.scores, Console()
    width = max(map(len, scores.labels))
    tags = [printable(label).ljust(width) for label in scores.labels]
    if console.color_system and not console.no_color:
        system = console._color_system
        styles = (Style(color=colour, bold=True) for colour in colours(scores.labels))
        tags = [style.render(tag, color_system=system) for style, tag in zip(styles, tags, strict=True)]
    headed = bool(source.roles.conversation) and source.codes.max() > 0
    scored, best = scores.scored, scores.probabilities.argmax(1)
    for number, (name, lines) in enumerate(predictions.conversations()):
        if headed:
            print(f"{chr(10) * bool(number)}Conversation {printable(name)}")
        for row, speaker, text, _ in lines:
            tag = f"{tags[best[row]]} {scores.probabilities[row, best[row]]:4.0%}" if scored[row] else " " * (width + 5)
            said = printable(f"{speaker}: {text}" if speaker else text)
            print(tag, "", said.encode(sys.stdout.encoding, "replace").decode(sys.stdout.encoding))
