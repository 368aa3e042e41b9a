"""Turns a second for the bundled models and their peers, side by side. Tokenising counts; loading does not."""

import statistics
import time
from functools import partial
from typing import Any

import transformers
from common import corpus, make_parser
from peers import PEERS, Chats, Run, texts

import emoberta_cnn
from emoberta_cnn.data.table import conversations
from emoberta_cnn.models.loading import load_model

PAIRS = [
    ("default", "batch", "window"),
    ("default", "batch", "stock"),
    ("default", "live", "window"),
    ("fast", "batch", "tuned"),
    ("fast", "live", "tuned"),
]
LONG_TURNS = 250


def workloads(corpora: str | None, turns: int) -> dict[str, Chats]:
    """The start of MELD test, and DailyDialog test strung into long conversations."""
    meld, daily = (corpus(name, "test", corpora) for name in ("meld", "dailydialog"))
    rows = daily.to_list()
    long = [rows[first : first + LONG_TURNS] for first in range(0, turns, LONG_TURNS)]
    return {"MELD test": list(conversations(meld.select(range(min(turns, len(meld)))))), "long chats": long}


def live(recognizer: Any, chats: Chats) -> None:
    for turns in chats:
        chat = recognizer.live()
        for turn in turns:
            chat.add(turn["text"], turn["speaker"])


def rate(run: Run, chats: Chats, seconds: float) -> float:
    """The median over as many whole passes as fit in the time, and at least one."""
    run([chat[:2] for chat in chats[:1] * 8] + [chats[0][:size] for size in range(1, 9)])
    times: list[float] = []
    while sum(times) < seconds:
        start = time.perf_counter()
        run(chats)
        times.append(time.perf_counter() - start)
    return sum(map(len, chats)) / statistics.median(times)


def stock_pipeline(model: str) -> Run:
    """Our model in fp32 under the stock pipeline, given each turn alone, as the `stock` peer is."""
    network, tokenizer = load_model(model)
    pipeline = transformers.pipeline("text-classification", network, tokenizer=tokenizer, device="cpu")
    return lambda chats: pipeline(texts(chats), batch_size=32)


def main() -> None:
    parser = make_parser(__doc__)
    parser.add_argument("--turns", type=int, default=750)
    parser.add_argument("--seconds", type=float, default=3)
    parser.add_argument("--models", nargs="+", default=["default", "fast"])
    args = parser.parse_args()
    print("| Data | Ours | Peer | Peer's turns/s | int8 | fp32 |\n|---|---|---|---|---|---|")
    for name, chats in workloads(args.corpora, args.turns).items():
        theirs: dict[tuple[str, str], float] = {}
        ours: dict[tuple[str, str], list[float]] = {}
        for model, mode, peer in (each for each in PAIRS if each[0] in args.models):
            if (model, mode) not in ours:
                loaded = (emoberta_cnn.load(model, engine=engine) for engine in ("int8", "onnx"))
                runs = (each.predict_many if mode == "batch" else partial(live, each) for each in loaded)
                ours[model, mode] = [rate(run, chats, args.seconds) for run in runs]
            make, size = PEERS[peer]
            other = theirs[peer, mode] = rate(make(size if mode == "batch" else 1), chats, args.seconds)
            cells = " | ".join(f"{each:,.0f} ({each / other:.1f}x)" for each in ours[model, mode])
            print(f"| {name} | `{model}`, {mode} | `{peer}` | {other:,.0f} | {cells} |", flush=True)
        for model in args.models if ("stock", "batch") in theirs else ():
            own, other = rate(stock_pipeline(model), chats, args.seconds), theirs["stock", "batch"]
            print(
                f"| {name} | `{model}`, stock pipeline | `stock` | {other:,.0f} | | {own:,.0f} ({own / other:.1f}x) |"
            )


if __name__ == "__main__":
    main()
