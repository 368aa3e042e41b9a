"""Turns a second for the bundled models and their peers, side by side. Tokenising counts; loading does not."""

import statistics
import time
from functools import cache, partial
from typing import Any

import transformers
from common import corpus, make_parser
from peers import PEERS, Chats, Run, placed, texts

import emoberta_cnn
from emoberta_cnn.data.table import column, conversations
from emoberta_cnn.models.loading import load_model

EQUAL = [
    ("default", "batch", "tuned_base"),
    ("fast", "batch", "tuned_mini"),
    ("multilingual", "batch", "tuned_multilingual"),
    ("default", "live", "tuned_base"),
    ("fast", "live", "tuned_mini"),
    ("multilingual", "live", "tuned_multilingual"),
    ("default", "pipeline", "stock_base"),
]
COMMON = [
    ("default", "batch", "window"),
    ("default", "batch", "stock"),
    ("default", "live", "window"),
    ("fast", "batch", "tuned"),
    ("fast", "live", "tuned"),
    ("fast", "pipeline", "stock"),
]
ANSWER_LINES, ANSWERS_A_CHAT = 12, 4


def long_answers(corpora: str | None) -> Chats:
    """A user's line, then a dozen lines of DailyDialog as one answer."""
    lines = iter(column(corpus("dailydialog", "test", corpora), "text"))
    return [
        [
            {"speaker": speaker, "text": " ".join(next(lines) for _ in range(size))}
            for speaker, size in [("user", 1), ("assistant", ANSWER_LINES)] * ANSWERS_A_CHAT
        ]
        for _ in range(100)
    ]


def workload(name: str, corpora: str | None, words: int, mode: str) -> Chats:
    """The first whole conversations of a test split that hold so many words."""
    if (name, mode) == ("long", "batch"):  # enough for a peer that sorts by length to keep questions apart from answers
        return long_answers(corpora)[: 32 // ANSWERS_A_CHAT]
    chats: Chats = []
    for chat in long_answers(corpora) if name == "long" else conversations(corpus(name, "test", corpora)):
        chats.append(chat)
        if sum(len(text.split()) for text in texts(chats)) >= words:
            break
    return chats


def live(recognizer: Any, chats: Chats) -> None:
    for turns in chats:
        chat = recognizer.live()
        for turn in turns:
            chat.add(turn["text"], turn["speaker"])


@cache
def ours(model: str, mode: str, engine: str, device: str = "cpu") -> Run:
    """Under the stock pipeline, the model has the precision of the peer, and like it gets each turn alone."""
    if mode == "pipeline":
        network, tokenizer = load_model(model)
        pipeline = transformers.pipeline(
            "text-classification", placed(network, device), tokenizer=tokenizer, device=device
        )
        return lambda chats: pipeline(texts(chats), batch_size=32)
    recognizer = emoberta_cnn.load(model, engine=engine, device=device)
    return recognizer.predict_many if mode == "batch" else partial(live, recognizer)


def rates(sides: list[Run], chats: Chats, passes: int) -> list[float]:
    """The median of each side's passes, which alternate."""

    def seconds(run: Run) -> float:
        time.sleep(0.2)  # the other side's threads spin for a while
        start = time.perf_counter()
        run(chats)
        return time.perf_counter() - start

    for run in sides:
        run([chats[0][:1]])
        run([chats[0][:size] for size in (1, 2, 3)])
    times = [[seconds(run) for run in sides] for _ in range(passes)]
    return [len(texts(chats)) / statistics.median(own) for own in zip(*times, strict=True)]


def cell(own: float, other: float) -> str:
    return f"{own / other:.1f}x ({own:,.0f}, {other:,.0f})"


def main() -> None:
    parser = make_parser(__doc__)
    parser.add_argument("--peers", choices=("equal", "common"), default="equal")
    parser.add_argument("--data", nargs="+", default=["meld", "maia", "long"])
    parser.add_argument("--models", nargs="+", default=["default", "fast", "multilingual"])
    parser.add_argument("--modes", nargs="+", default=["batch", "live", "pipeline"])
    parser.add_argument("--engine", default="int8")
    parser.add_argument("--words", type=int, default=1500)
    parser.add_argument("--passes", type=int, default=5)
    args = parser.parse_args()
    print(f"| Ours | Peer | {' | '.join(args.data)} |")
    for model, mode, peer in EQUAL if args.peers == "equal" else COMMON:
        if model in args.models and mode in args.modes:
            make, size = PEERS[peer]
            sides = [ours(model, mode, args.engine), make(1 if mode == "live" else size)]
            workloads = [workload(name, args.corpora, args.words, mode) for name in args.data]
            cells = " | ".join(cell(*rates(sides, chats, args.passes)) for chats in workloads)
            print(f"| `{model}`, {mode} | `{peer}` | {cells} |", flush=True)


if __name__ == "__main__":
    main()
