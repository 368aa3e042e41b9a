"""How far int8 strays from fp32 on the dev splits, with the weights for processors with VNNI and without."""

from unittest.mock import patch

import numpy as np
from common import corpus, make_parser

from emoberta_cnn.data.corpora.credits import CORPORA
from emoberta_cnn.evaluation.matching import collect_answers
from emoberta_cnn.inference import onnx_engine
from emoberta_cnn.inference.engines import open_scorer

LEVELS = {"free": 127, "paired": 63}

parser = make_parser(__doc__)
parser.add_argument("--models", nargs="+", default=["default", "fast"])
parser.add_argument("--data", nargs="+", default=["meld", "goemotions", "maia"])
parser.add_argument("--weights", nargs="+", choices=LEVELS, default=list(LEVELS))
args = parser.parse_args()


def exact_products(options_type=onnx_engine.onnxruntime.SessionOptions):
    """Session options under which free weights do not overflow on a processor without VNNI."""
    options = options_type()
    options.add_session_config_entry("session.x64quantprecision", "1")
    return options


print("| Model | Dev split | Weights | Same label | Change in F1 | Mean and largest change in a probability |")
print("|---|---|---|---|---|---|")
for model in args.models:
    for name in args.data:
        table = corpus(name, "dev", args.corpora)
        exact = collect_answers(open_scorer(model, "onnx"), table, CORPORA[name])
        for kind in args.weights:
            with (
                patch.object(onnx_engine, "weight_levels", return_value=LEVELS[kind]),
                patch.object(onnx_engine.onnxruntime, "SessionOptions", exact_products),
            ):
                small = collect_answers(open_scorer(model, "int8"), table, CORPORA[name])
            same = np.mean(exact.predictions == small.predictions)
            change = 100 * (small.scores()["weighted_f1"] - exact.scores()["weighted_f1"])
            moved = np.abs(exact.probabilities - small.probabilities).max(1)
            cells = f"{same:.1%} | {change:+.2f} | {moved.mean():.3f}, {moved.max():.2f}"
            print(f"| `{model}` | {name} | {kind} | {cells} |", flush=True)
