"""What a model's last layer sees of each labelled turn."""

from collections import defaultdict
from typing import Any

import numpy as np
from datasets import Dataset

from emoberta_cnn.data.table import turns
from emoberta_cnn.inference.scoring import Scorer
from emoberta_cnn.packing import places
from emoberta_cnn.progress import progress_bar
from tokenization_emoberta_cnn import strongest_passage


def turn_vectors(scorer: Scorer, table: Dataset) -> np.ndarray:
    """A line for each labelled turn, in order. Of an overlong turn, that of the passage which this model would pick.

    `scorer` runs on the torch engine.
    """
    engine: Any = scorer.engine
    scheme, inputs = scorer.scheme, []
    labelled = list(turns(table, labelled_only=True))
    passages: dict[int, list[tuple[Any, np.ndarray]]] = defaultdict(list)
    with (
        engine.model.classifier.register_forward_pre_hook(lambda _, given: inputs.append(given[0].float().cpu())),
        progress_bar(sum(turn.row is not None for turn in labelled), "turns") as advance,
    ):
        for rows, logits, _ in scorer.batches(labelled):
            vectors, known = inputs.pop().numpy(), len(passages)
            for row, slot, _, turn in places(rows):
                passages[turn.row].append((scheme.probabilities(logits[row, slot]), vectors[row, slot].copy()))
            advance(len(passages) - known)

    def strongest(own: list[tuple[Any, np.ndarray]]) -> np.ndarray:
        scores, vectors = zip(*own, strict=True)
        return vectors[strongest_passage(scores, scheme.labels, scheme.negative, scheme.threshold)]

    return np.stack([strongest(passages[row]) for row in sorted(passages)])
