"""Training on a few labelled turns: the defaults, against fine-tuning a plain MiniLM and against SetFit.

SetFit is installed apart: pip install setfit
"""

import json
from tempfile import TemporaryDirectory

import numpy as np
from common import corpus, make_parser
from datasets import Dataset
from few_labels import draw, measure, pool, train_and_score

import emoberta_cnn
from emoberta_cnn.data.table import column, labelled_rows

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
SETFIT_PAIRS, SETFIT_BATCH = 20, 16  # of each kind for a turn, as in its paper

parser = make_parser(__doc__)
parser.add_argument("--methods", nargs="+", default=["defaults", "minilm", "setfit"])
parser.add_argument("--data", nargs="+", default=["maia", "emocontext"])
parser.add_argument("--sizes", nargs="+", type=int, default=[50, 200, 1000])
parser.add_argument("--draws", type=int, default=3)
parser.add_argument("--setfit-steps", type=int, default=500, help="at most")
parser.add_argument("--augment", default="{}", help="settings of augment, as JSON")
parser.add_argument("--split", default="test", help="to score on; MAIA's dev is what its labels are drawn from")
args = parser.parse_args()


def augmented(drawn: Dataset, source: Dataset, test: Dataset) -> dict:
    with TemporaryDirectory() as data:
        emoberta_cnn.augment(drawn, data, **json.loads(args.augment))
        return train_and_score(data, source, test)


def minilm(drawn: Dataset, _: Dataset, test: Dataset) -> dict:
    with TemporaryDirectory() as folder:
        emoberta_cnn.train(data=drawn, backbone=MINILM, output_dir=folder)
        return emoberta_cnn.evaluate(test, folder, engine="torch")


def setfit(drawn: Dataset, _: Dataset, test: Dataset) -> dict:
    """It reads each turn alone."""
    from setfit import SetFitModel, Trainer, TrainingArguments

    model = SetFitModel.from_pretrained(MINILM)
    examples = drawn.select(labelled_rows(drawn)).select_columns(["text", "label"])
    steps = min(args.setfit_steps, 2 * SETFIT_PAIRS * len(examples) // SETFIT_BATCH)
    with TemporaryDirectory() as folder:
        settings = {"num_iterations": SETFIT_PAIRS, "batch_size": SETFIT_BATCH, "max_steps": steps}
        arguments = TrainingArguments(output_dir=folder, save_strategy="no", report_to="none", **settings)
        Trainer(model, arguments, train_dataset=examples).train()
    texts = column(test.select(labelled_rows(test)), "text")
    return measure(model.model_head.classes_.tolist(), model.predict_proba(texts, as_numpy=True), test)


METHODS = {"defaults": train_and_score, "augmented": augmented, "minilm": minilm, "setfit": setfit}
print("| Data | Labels | Method | Macro F1 | Each draw | Weighted F1 | Calibration error | Its worst |")
for name in args.data:
    source, test = pool(name, args.corpora), corpus(name, args.split, args.corpora)
    for size in args.sizes:
        for method in args.methods:
            runs = [METHODS[method](draw(source, size, seed), source, test) for seed in range(args.draws)]
            macro, weighted, error = (
                np.array([run[key] for run in runs]) for key in ("macro_f1", "weighted_f1", "ece")
            )
            cells = f"{100 * macro.mean():.1f} | {(100 * macro).round(1)} | {100 * weighted.mean():.1f}"
            print(f"| {name} | {size} | {method} | {cells} | {error.mean():.3f} | {error.max():.3f} |", flush=True)
