"""Whether the order in which the page offers turns teaches more than a random one.

In each draw, the turns are chosen among half of MAIA's dev chats. The model is scored on its test split.
"""

import random

import numpy as np
from common import corpus, make_parser
from datasets import Dataset
from few_labels import draw, pool, train_and_score, vectors

from emoberta_cnn.data.corpora.credits import CORPORA
from emoberta_cnn.data.table import column, labelled_rows, make_table, map_labels
from emoberta_cnn.inference.scoring import Scores
from emoberta_cnn.models.loading import load_model
from emoberta_cnn.models.scheme import LabelScheme, softmax
from emoberta_cnn.output.labelling import labelling_order

parser = make_parser(__doc__)
parser.add_argument("--sizes", nargs="+", type=int, default=[50, 200])
parser.add_argument("--draws", type=int, default=5)
args = parser.parse_args()
source, test = pool("maia", args.corpora), corpus("maia", "test", args.corpora)
model = load_model("default")[0]
weight, bias = (each.detach().numpy() for each in model.classifier.parameters())
scores = Scores.empty(LabelScheme.from_config(model.config.to_dict()), len(source))
scores.probabilities[labelled_rows(source)] = softmax(vectors(source) @ weight.T + bias)


def orders(seed: int) -> list[list[int]]:
    chats = set(column(draw(source, len(labelled_rows(source)) // 2, seed), "conversation"))
    texts = {n: row["text"] for n, row in enumerate(source.to_list()) if row["label"] and row["conversation"] in chats}
    return [labelling_order(scores, texts), random.Random(seed).sample(sorted(texts), len(texts))]


def labelled_only(table: Dataset, rows: list[int]) -> Dataset:
    return make_table(row if number in rows else row | {"label": None} for number, row in enumerate(table.to_list()))


print("| Labels | Turns | Score | The page's order | Random | Difference, with its standard error |")
for name, renaming in (("MAIA's own", {}), ("The model's", CORPORA["maia"].label_map)):
    own, own_test = map_labels(source, renaming), map_labels(test, renaming)
    for size in args.sizes:
        runs = [
            [train_and_score(labelled_only(own, rows[:size]), own, own_test) for rows in orders(seed)]
            for seed in range(args.draws)
        ]
        for score in ("macro_f1", "weighted_f1"):
            page, chance = 100 * np.array([[run[score] for run in pair] for pair in runs]).T
            difference = f"{(page - chance).mean():+.1f} ± {(page - chance).std(ddof=1) / args.draws**0.5:.1f}"
            print(f"| {name} | {size} | {score} | {page.mean():.1f} | {chance.mean():.1f} | {difference} |", flush=True)
