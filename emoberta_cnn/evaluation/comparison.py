"""Scores in words: which of two models leads, and where there is too little to tell."""

from pathlib import Path
from typing import Any

from emoberta_cnn.evaluation.titles import TITLES

WIDE = 0.2  # an interval that says little
FEW_TURNS = 10  # of one label


def distinct_names(first: str, second: str) -> list[str]:
    """As much of the end of each path as tells them apart."""
    paths = [Path(name).parts or (name,) for name in (first, second)]
    for length in range(1, max(map(len, paths)) + 1):
        names = [str(Path(*parts[-length:])) for parts in paths]
        if names[0] != names[1]:
            return names
    return [f"{paths[0][-1]} (first)", f"{paths[1][-1]} (second)"]


def verdict(scores: dict[str, Any]) -> str:
    """Which model leads on the corpus's official score, or else on weighted F1, and whether beyond the noise."""
    comparison = scores["comparison"]
    differences, intervals = comparison["differences"], comparison["intervals"]
    name = scores["official"] if scores.get("official") in differences else "weighted_f1"
    lead = differences[name]
    if not lead:
        return f"{' and '.join(comparison['models'])} are level on {TITLES[name]}."
    sign = 1 if lead > 0 else -1
    leader, trailer = comparison["models"][::sign]
    points = f"{100 * abs(lead):.1f}" if abs(lead) >= 0.0005 else "under 0.1"
    opening = f"{leader} leads {trailer} by {points} points of {TITLES[name]}"
    if name not in intervals:
        return f"{opening}, but there are too few conversations to tell that from noise."
    leads = {each: sorted(100 * sign * end for end in ends) for each, ends in intervals.items()}
    low, high = leads[name]
    said = (
        f"{opening}, which is {'beyond' if low > 0 else 'within'} the noise (95% interval {low:z.1f} to {high:z.1f})."
    )
    lost = [TITLES[each] for each, ends in leads.items() if ends[1] < 0]
    return f"{said} {trailer} leads beyond the noise on {' and '.join(lost)}." if lost else said


def doubts(scores: dict[str, Any]) -> list[str]:
    low, high = scores["intervals"].get("weighted_f1", (0, 1))
    rare = [label for label, own in scores["per_class"].items() if 0 < own["support"] < FEW_TURNS]
    said = [
        f"{name} was trained on these turns, so expect lower scores on new ones. Its card has held-out scores."
        for name in scores["trained_on_this"]
    ]
    if high - low > WIDE or scores["turns"] < FEW_TURNS * len(scores["per_class"]):
        said.append("There is too little to tell how good the model is. Label more turns, in more conversations.")
    if rare:
        said.append(f"Too rare to judge, with under {FEW_TURNS} turns: {', '.join(rare)}.")
    return said
