"""How well each formula of the summary ranks MAIA's dev chats, judged by the labels of the customer's turns."""

import numpy as np
import pandas as pd
from common import corpus, make_parser

import emoberta_cnn
from emoberta_cnn.data.labels import NEGATIVE
from emoberta_cnn.evaluation.detection import Detection
from emoberta_cnn.output.summary import conversation_ending, conversation_trouble

parser = make_parser(__doc__)
parser.add_argument("--model", default="default")
parser.add_argument("--engine", default="auto")
args = parser.parse_args()

recognizer = emoberta_cnn.load(args.model, engine=args.engine, language="en")
turns = recognizer.predict(corpus("maia", "dev", args.corpora).to_pandas())
turns["unhappy"] = turns.label.isin(NEGATIVE)
customers = turns[turns.speaker == "customer"].groupby("conversation")
count, ended_badly = customers.unhappy.sum(), customers.unhappy.apply(lambda own: own.tail(3).any())


def by_chat(formula) -> pd.Series:
    return customers.trouble.apply(lambda own: formula(own.to_numpy(float)))


def auc(scores: pd.Series, wanted: pd.Series) -> str:
    return f"{Detection(scores[wanted.index].to_numpy(float), wanted.to_numpy(bool), 0).auc():.2f}"


formulas = {
    "`trouble`": by_chat(conversation_trouble),
    "The customer's mean": by_chat(np.mean),
    "The customer's worst turn": by_chat(np.max),
    "Everyone's mean": turns.groupby("conversation").trouble.mean(),
    "`ending`": by_chat(conversation_ending),
    "The customer's last turn": by_chat(lambda own: own[-1]),
}
print(f"| {len(count)} chats | Any unhappy turn | Three or more | One among the last three |\n|---|---|---|---|")
for name, scores in formulas.items():
    print(f"| {name} | {auc(scores, count > 0)} | {auc(scores, count >= 3)} | {auc(scores, ended_badly)} |")
agents = turns[turns.speaker == "agent"]
negative = agents.emotion.isin(recognizer.negative_labels).mean()
print(f"\nOf the agents' turns, {negative:.1%} have a negative label and {agents.upset.mean():.1%} are upset.")
