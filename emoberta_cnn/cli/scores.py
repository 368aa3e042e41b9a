"""Scores on a terminal."""

from typing import Any

from emoberta_cnn.evaluation.comparison import doubts, verdict
from emoberta_cnn.evaluation.contamination import WARNING
from emoberta_cnn.evaluation.titles import TITLES
from emoberta_cnn.output.terminal import printable


def print_scores(scores: dict[str, Any]) -> None:
    """The overall scores, with their intervals, the baseline and any comparison, then each label's."""
    print(printable(f"{scores['data']}, {scores['split']}: {scores['turns']:,} labelled turns"))
    if scores["contaminated"]:
        print(f"  These scores are {WARNING}.")
    for name, title in TITLES.items():
        if name in scores:
            line = f"  {title:<12}{100 * scores[name]:6.1f}{_interval(scores, name)}"
            if name in scores["baseline"]:
                line += f"  (majority-class baseline {100 * scores['baseline'][name]:.1f})"
            print(line + ("  official" if name == scores.get("official") else ""))
    if other := scores.get("comparison"):
        rival = printable(other["models"][1])
        print(f"  Against {rival}{f', whose scores are {WARNING}' if other['contaminated'] else ''}:")
        for name, difference in other["differences"].items():
            theirs = f"  (it has {100 * other['scores'][name]:.1f})"
            print(f"  {TITLES[name]:<12}{100 * difference:+6.1f}{_interval(other, name)}{theirs}")
        if missing := ", ".join(other["missing_labels"]):
            print(f"  It cannot give {printable(missing)}, so those turns count against it.")
        print(f"  {printable(verdict(scores))}")
    labels = {printable(label): each for label, each in scores["per_class"].items() if each["support"]}
    width = max(12, *map(len, labels))
    print(f"  {'label':<{width}}    F1   turns")
    for label, each in labels.items():
        print(f"  {label:<{width}}{100 * each['f1']:6.1f}{each['support']:8,}")
    for doubt in doubts(scores):
        print(f"  {printable(doubt)}")


def _interval(scores: dict[str, Any], name: str) -> str:
    ends = scores["intervals"].get(name)
    return f"  (95% interval {100 * ends[0]:.1f} to {100 * ends[1]:.1f})" if ends else ""
