"""Lines that hide their feeling, and complaints beside pasted logs.

The cases are model-written and model-labelled, without sight of the training text, and are never trained on.
"""

import csv
import random
from pathlib import Path

from common import make_parser

import emoberta_cnn

HERE = Path(__file__).parent
CALM_KINDS = ("apology", "calm")

parser = make_parser(__doc__)
parser.add_argument("--models", nargs="+", default=["default", "fast"])
parser.add_argument("--split", default="test", choices=("dev", "test"))
args = parser.parse_args()

with (HERE / "hard_lines.csv").open(encoding="utf-8", newline="") as file:
    cases = [case for case in csv.DictReader(file) if case["split"] == args.split]
pastes = (HERE / "hard_lines_pastes.txt").read_text(encoding="utf-8").strip().split("\n---\n")


def amid_pastes(kind: str, count: int) -> list[list[str]]:
    """Each line of a kind that stands alone, at a random place among `count` pastes."""
    rng, messages = random.Random(0), []
    for case in cases:
        if case["kind"] == kind and not case["before"]:
            blocks = rng.sample(pastes, count)
            blocks.insert(rng.randint(0, count), case["text"])
            messages.append(["\n".join(blocks)])
    return messages


groups: dict[str, list] = {}
for case in cases:
    chat = [{"speaker": "A", "text": case["before"]}, {"speaker": "B", "text": case["text"]}]
    groups.setdefault(case["kind"], []).append(chat)
groups["all unhappy kinds"] = [chat for kind, chats in groups.items() if kind not in CALM_KINDS for chat in chats]
for count in (2, 8):
    groups[f"unhappy, amid {count} pastes"] = amid_pastes("polite complaint", count) + amid_pastes("correction", count)
    groups[f"calm, amid {count} pastes"] = amid_pastes("calm", count)

for model in args.models:
    recognizer = emoberta_cnn.load(model)
    print(f"| `{model}` | Lines | Upset | Labelled joy |\n|---|---|---|---|")
    for kind, chats in groups.items():
        answers = [chat[-1] for chat in recognizer.predict_many(chats)]
        upset, joy = sum(each.upset for each in answers), sum(each.emotion == "joy" for each in answers)
        print(f"| {kind} | {len(answers)} | {upset} | {joy} |", flush=True)
