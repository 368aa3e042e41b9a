"""Labels match by name, and a turn may have a weight for each."""

import json
from collections.abc import Iterable, Mapping

WEIGHTS = "label_weights"  # an optional column of a turn table: as JSON, each label's weight, or a list of labels
NEGATIVE = (
    "anger", "angry", "annoyance", "annoyed", "disappointed", "disappointment", "disgust", "fear", "frustrated",
    "frustration", "negative", "sad", "sadness", "unhappy", "upset",
)  # fmt: skip


def normal_label(value: object) -> str | None:
    """`Joy` and `joy ` are one label, and a blank is none."""
    return None if value is None else " ".join(str(value).split()).lower() or None


def weighted_label(weights: Mapping[str, float]) -> dict[str, str | None]:
    """A turn's label columns. `label` is the heaviest, and a turn with no weight at all is unlabelled."""
    kept = {label: weight for label, weight in sorted(weights.items()) if weight}
    if not kept:
        return {"label": None, WEIGHTS: None}
    return {"label": max(kept, key=kept.__getitem__), WEIGHTS: json.dumps(kept, ensure_ascii=False)}


def several_labels(labels: Iterable[str]) -> dict[str, str | None]:
    """The label columns of a turn that has all of these labels, which may be none."""
    names = sorted(set(labels))
    return {"label": ", ".join(names) or "(none)", WEIGHTS: json.dumps(names, ensure_ascii=False)}


def is_several(weights: str | None) -> bool:
    return weights is not None and weights.startswith("[")


def label_weights(label: str | None, weights: str | None) -> dict[str, float]:
    """What those two columns say."""
    if label is None:
        return {}
    stored = json.loads(weights) if weights else [label]
    return dict.fromkeys(stored, 1) if isinstance(stored, list) else stored
