"""Other languages: macro F1 on BRIGHTER, and how often English is taken for something else.

A text of BRIGHTER has any of six emotions. The model gives those above one threshold, which is the best on dev.
"""

from collections import Counter

import numpy as np
from common import corpus, make_parser

from emoberta_cnn.data.languages import ENGLISH, turn_languages
from emoberta_cnn.data.table import column, turn_weights, turns
from emoberta_cnn.evaluation.detection import THRESHOLDS, Detection
from emoberta_cnn.inference.routing import open_routed

parser = make_parser(__doc__)
parser.add_argument("--model", default="multilingual")
parser.add_argument("--engine", default="auto")
parser.add_argument("--split", default="test", choices=("dev", "test"))
args = parser.parse_args()
scorer = open_routed(args.model, args.engine)
emotions = [index for index, label in enumerate(scorer.labels) if label != "neutral"]


def by_language(name: str, split: str) -> dict[str, tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """Each language's probabilities, true labels, and which texts were taken for English."""
    table = corpus(name, split, args.corpora)
    scores = scorer.score(turns(table), len(table))
    truth = np.array([[label in own for label in scorer.labels] for own in turn_weights(table)])
    codes = np.array([each.partition("_")[0] for each in column(table, "conversation")])
    arrays = (scores.probabilities, truth, scores.languages == ENGLISH)
    return {code: tuple(array[(codes == code) & scores.scored] for array in arrays) for code in sorted(set(codes))}


def macro_f1(answers: tuple[np.ndarray, ...], threshold: float) -> float:
    probabilities, truth, _ = answers
    return 100 * np.mean([Detection(probabilities[:, index], truth[:, index], threshold).f1() for index in emotions])


dev = by_language("brighter", "dev")
threshold = max(THRESHOLDS, key=lambda threshold: sum(macro_f1(own, threshold) for own in dev.values()))
print(f"Threshold {threshold}\n\n| Language | Texts | Macro F1 | Taken for English |\n|---|---|---|---|")
for name in ("brighter", "brighter-unseen"):
    found = dev if (name, args.split) == ("brighter", "dev") else by_language(name, args.split)
    for code, own in found.items():
        print(f"| {code} | {len(own[0]):,} | {macro_f1(own, threshold):.1f} | {own[2].mean():.1%} |")
    print(f"| Mean of `{name}` | | {np.mean([macro_f1(own, threshold) for own in found.values()]):.1f} | |", flush=True)

for name in ("meld", "goemotions", "maia", "maia-original"):
    counts = Counter(language for _, language in turn_languages(turns(corpus(name, args.split, args.corpora))))
    print(f"{name}: {1 - counts[ENGLISH] / counts.total():.2%} of the turns are taken for another language")
