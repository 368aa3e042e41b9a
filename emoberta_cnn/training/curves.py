"""Loss and accuracy over a run."""

from pathlib import Path
from typing import Any

from matplotlib.figure import Figure


def draw_curves(history: list[dict[str, Any]], path: Path) -> None:
    figure = Figure(figsize=(9, 3.4), layout="constrained")
    for axes, name in zip(figure.subplots(1, 2), ("loss", "accuracy"), strict=True):
        for split, key, marker in (("train", name, ""), ("dev", f"eval_{name}", "o")):
            points = [entry for entry in history if key in entry]
            axes.plot([each["epoch"] for each in points], [each[key] for each in points], marker=marker, label=split)
        axes.set(xlabel="epoch", ylabel=name)
        axes.legend()
    figure.savefig(path, dpi=110)
