"""The files that `evaluate -o` writes."""

import base64
import io
import json
from math import isnan
from pathlib import Path
from typing import Any

import numpy as np
from datasets import Dataset

from emoberta_cnn.evaluation.answers import Answers
from emoberta_cnn.evaluation.comparison import doubts, verdict
from emoberta_cnn.evaluation.contamination import WARNING
from emoberta_cnn.evaluation.titles import TITLES
from emoberta_cnn.files import check_not_input, check_writable, staged, write_text
from emoberta_cnn.output.tables import Table, write_table
from emoberta_cnn.templates import render

FILES = ("predictions.csv", "confusion.png", "report.html", "metrics.json")
ERRORS = 25
CONTEXT_TURNS = 5


def check_outputs(folder: Path, data: Any) -> None:
    for name in FILES:
        check_writable(folder / name)
        if isinstance(data, str | Path):
            check_not_input(folder / name, data)


def write_report(folder: Path, scores: dict[str, Any], answers: Answers, table: Dataset, model: str) -> None:
    predictions, picture, page, metrics = (folder / name for name in FILES)
    records, labels = table.to_list(), answers.labels
    lines = {number: line for line, number in enumerate(answers.rows.tolist())}

    def row(number: int) -> list[Any]:
        own, line, upset = records[number], lines[number], answers.upset
        probabilities, trouble = answers.probabilities[line].round(6).tolist(), float(upset.probabilities[line])
        judged = [None, None] if isnan(trouble) else [round(trouble, 6), upset.found.item(line)]
        turn = [own["conversation"], own["speaker"], own["text"]]
        return [*turn, *answers.names(line), max(probabilities), *probabilities, *judged]

    columns = ["conversation", "speaker", "text", "label", "emotion", "confidence"]
    columns += [*(f"p_{each}" for each in labels), "trouble", "upset"]
    write_table(Table(columns, lambda: map(row, lines)), predictions)

    wrong = np.flatnonzero(~answers.right)
    surest = answers.rows[wrong[np.argsort(-answers.probabilities[wrong].max(1), kind="stable")[:ERRORS]]].tolist()
    errors = [dict(zip(columns, row(number), strict=True)) | _context(records, number) for number in surest]
    figures = {"Accuracy against confidence": _png(_calibration_figure(scores["calibration"]))}
    if "confusion" in scores:  # there is none with several labels a turn
        confusion = _png(_confusion_figure(np.array(scores["confusion"]), labels))
        figures = {"Confusion matrix": confusion} | figures
        with staged(picture) as draft:
            draft.write_bytes(confusion)
    pictures = {title: base64.b64encode(png).decode() for title, png in figures.items()}
    titles = {name: title for name, title in TITLES.items() if name in scores}
    values = {"scores": scores, "titles": titles, "errors": errors, "pictures": pictures, "warning": WARNING}
    other = scores.get("comparison")
    models = other["models"] if other else [Path(model).name or model]
    words = {"verdict": other and verdict(scores), "doubts": doubts(scores)}
    write_text(page, render("report.html", models=models, **words, **values))
    write_text(metrics, json.dumps(scores, indent=1))


def _context(records: list[dict[str, Any]], number: int) -> dict[str, Any]:
    """The last turns before this one in its conversation, and how many came before those."""
    start = number
    while start and records[start - 1]["conversation"] == records[number]["conversation"]:
        start -= 1
    before = [record for record in records[start:number] if record["text"].strip()]
    return {"before": before[-CONTEXT_TURNS:], "earlier": len(before[:-CONTEXT_TURNS])}


def _axes(size: float) -> Any:
    from matplotlib.figure import Figure

    return Figure(figsize=(size, size * 0.9), layout="constrained").subplots()


def _png(axes: Any) -> bytes:
    buffer = io.BytesIO()
    axes.figure.savefig(buffer, format="png", dpi=100)
    return buffer.getvalue()


def _confusion_figure(matrix: np.ndarray, labels: list[str]) -> Any:
    axes = _axes(min(14, max(5.5, 0.55 * len(labels))))
    shares = matrix / np.maximum(matrix.sum(1, keepdims=True), 1)
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    if len(labels) <= 40:
        names = [label[:24] for label in labels]
        axes.set_xticks(range(len(names)), names, rotation=45, ha="right", parse_math=False)
        axes.set_yticks(range(len(names)), names, parse_math=False)
        for (true, said), count in np.ndenumerate(matrix):
            axes.text(
                said, true, count, ha="center", va="center", color="white" if shares[true, said] > 0.5 else "black"
            )
    axes.set(xlabel="predicted", ylabel="true")
    return axes


def _calibration_figure(bins: list[dict[str, float]]) -> Any:
    axes, most = _axes(5.5), max(each["turns"] for each in bins)
    axes.plot([0, 1], [0, 1], "--", color="grey")
    points = [(each["confidence"], each["accuracy"], 10 + 200 * each["turns"] / most) for each in bins]
    axes.scatter(*zip(*points, strict=True))
    axes.set(xlabel="confidence", ylabel="share that was right")
    return axes
