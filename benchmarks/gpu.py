"""On a CUDA GPU: how far fp16 strays from fp32 on MELD dev, and turns a second beside the peers, all in fp16."""

import numpy as np
from common import corpus, make_parser
from peers import PEERS
from speed import cell, ours, rates, workload

import emoberta_cnn
from emoberta_cnn.data.table import conversations

ROWS = [
    ("batch", "stock_base"),
    ("batch", "window"),
    ("live", "stock_base"),
    ("live", "window"),
    ("pipeline", "stock_base"),
]

parser = make_parser(__doc__)
parser.add_argument("--checked", nargs="*", default=["default", "fast"], help="models to compare with fp32")
parser.add_argument("--timed", nargs="*", default=["default"])
parser.add_argument("--batch-sizes", nargs="+", type=int, default=[32, 256], help="the peers'; the quickest counts")
parser.add_argument("--passes", type=int, default=5)
args = parser.parse_args()


def probabilities(chats: list) -> np.ndarray:
    return np.array([list(turn.scores.values()) for chat in chats for turn in chat])


dev = list(conversations(corpus("meld", "dev", args.corpora)))
for model in args.checked:
    exact = probabilities(emoberta_cnn.load(model, engine="onnx", language="en").predict_many(dev))
    recognizer = emoberta_cnn.load(model, device="cuda", language="en")
    chats = [(recognizer.live(), turns) for turns in dev]
    live = [[chat.add(turn["text"], turn["speaker"]) for turn in turns] for chat, turns in chats]
    for mode, half in ("batch", probabilities(recognizer.predict_many(dev))), ("live", probabilities(live)):
        same, moved = np.mean(exact.argmax(1) == half.argmax(1)), np.abs(exact - half).max(1)
        print(f"| `{model}`, {mode} | {same:.1%} | {moved.mean():.4f}, {moved.max():.4f} |", flush=True)

for model in args.timed:
    for mode, peer in ROWS:
        chats = workload("meld", args.corpora, 1500 if mode == "live" else 10**6, mode)
        sizes = {"live": [1], "pipeline": [32], "batch": args.batch_sizes}[mode]
        sides = [ours(model, mode, "torch", "cuda"), *(PEERS[peer][0](size, "cuda") for size in sizes)]
        own, *others = rates(sides, chats, args.passes)
        print(f"| `{model}`, {mode} | `{peer}` | {cell(own, max(others))} |", flush=True)
