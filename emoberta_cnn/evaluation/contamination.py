"""Scores that cannot be trusted, because the model's ancestor was trained on the very turns."""

from collections.abc import Sequence

from emoberta_cnn.data.corpora.credits import MELD, Corpus

WARNING = "contaminated: the public EmoBERTa checkpoints that this model descends from saw MELD's dev and test turns"


def tainted(lineage: Sequence[str]) -> list[str]:
    return [name for name in lineage if name.lower().startswith("tae898/emoberta-")]


def is_contaminated(lineage: Sequence[str], corpus: Corpus | None) -> bool:
    return corpus is MELD and bool(tainted(lineage))
