"""Finding MAIA's unhappy customers, beside two sentiment tools. Needs vaderSentiment.

Each tool reads a turn alone, and its threshold is the best one on dev, as ours is.
"""

from functools import cache

import numpy as np
from common import corpus, make_parser
from transformers import pipeline
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

import emoberta_cnn
from emoberta_cnn.data.labels import NEGATIVE
from emoberta_cnn.evaluation.detection import Detection

SST2 = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"

parser = make_parser(__doc__)
parser.add_argument("--models", nargs="*", default=["default", "fast"])
parser.add_argument("--peers", nargs="*", default=["vader", "sst2"])
parser.add_argument("--split", default="test", choices=("dev", "test"))
args = parser.parse_args()
splits = {name: corpus("maia", name, args.corpora).to_pandas() for name in ("dev", "test")}


def vader(texts: list[str]) -> list[float]:
    analyser = SentimentIntensityAnalyzer()
    return [(1 - analyser.polarity_scores(text)["compound"]) / 2 for text in texts]


def sst2(texts: list[str]) -> list[float]:
    classify = cache(pipeline("text-classification", SST2, truncation=True))
    return [own["score"] if own["label"] == "NEGATIVE" else 1 - own["score"] for (own,) in map(classify, texts)]


def detection(turns, troubles, threshold: float) -> Detection:
    return Detection(np.array(troubles, float), turns.label.isin(NEGATIVE).to_numpy(), threshold)


def report(name: str, found: Detection, agents: str = "") -> None:
    precision, recall = found.wanted[found.found].mean(), found.found[found.wanted].mean()
    print(f"| {name} | {found.auc():.3f} | {found.f1():.2f} | {precision:.2f} | {recall:.2f} | {agents} |", flush=True)


print("| Model | AUC | F1 | Precision | Recall | Agents' turns with a negative label |\n|---|---|---|---|---|---|")
for model in args.models:
    recognizer = emoberta_cnn.load(model)
    answers = recognizer.predict(splits[args.split])
    labelled, agents = answers.dropna(subset="label"), answers[answers.speaker == "agent"]
    share = agents.emotion.isin(recognizer.negative_labels).mean()
    report(f"`{model}`", detection(labelled, labelled.trouble, recognizer.upset_threshold), f"{share:.1%}")
for name in args.peers:
    score = {"vader": vader, "sst2": sst2}[name]
    dev, chosen = (splits[split].dropna(subset="label") for split in ("dev", args.split))
    on_dev = score(list(dev.text))
    threshold = max(set(on_dev), key=lambda threshold: detection(dev, on_dev, threshold).f1())
    report(name, detection(chosen, on_dev if args.split == "dev" else score(list(chosen.text)), threshold))
