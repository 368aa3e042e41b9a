"""A last layer fitted to fixed vectors, with a penalty on moving from the one that it starts as."""

from typing import NamedTuple

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits

BIAS_FREEDOM = 1.5
MAX_ITERATIONS = 60


class Layer(NamedTuple):
    weight: np.ndarray  # (labels, features)
    bias: np.ndarray

    def logits(self, vectors: np.ndarray) -> np.ndarray:
        return vectors @ self.weight.T + self.bias


def fit_layer(start: Layer, vectors: np.ndarray, targets: np.ndarray, freedom: float, multi_label: bool) -> Layer:
    """Logistic regression with a normal prior around `start`.

    `freedom` is the prior's standard deviation for a typical turn's logit, so it means the same for any encoder.
    With one label a turn, a line of `targets` adds up to that turn's weight.
    """
    centre = vectors.mean(0)
    scale = freedom / max(np.sqrt(np.square(vectors - centre).sum(1).mean()), 1e-6)
    features = np.column_stack([(vectors - centre) * scale, np.full(len(vectors), BIAS_FREEDOM)])
    inputs, prior, wanted = (
        torch.tensor(each, dtype=torch.float) for each in (features, start.logits(vectors), targets)
    )
    change = torch.zeros(inputs.shape[1], wanted.shape[1], requires_grad=True)
    optimizer = torch.optim.LBFGS(
        [change], max_iter=MAX_ITERATIONS, history_size=10, tolerance_change=1e-5, line_search_fn="strong_wolfe"
    )

    def objective() -> torch.Tensor:
        optimizer.zero_grad()
        logits = prior + inputs @ change
        if multi_label:
            misfit = binary_cross_entropy_with_logits(logits, wanted, reduction="sum")
        else:
            misfit = -(wanted * logits.log_softmax(-1)).sum()
        loss = (misfit + change.square().sum() / 2) / len(inputs)
        loss.backward()
        return loss

    optimizer.step(objective)
    found = change.detach().numpy().T
    weight = scale * found[:, :-1]
    return Layer(start.weight + weight, start.bias + BIAS_FREEDOM * found[:, -1] - weight @ centre)
