"""Our server against a plain FastAPI server around the stock pipeline of the same encoder, then a soak. On loopback.

The clients are coroutines that write prepared bytes to kept-open sockets, so they take little of the machine.
"""

import argparse
import asyncio
import json
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count, groupby, islice

import numpy as np
import psutil
from common import corpus, make_parser

from emoberta_cnn.models.store import resolve

HOST = "127.0.0.1"
START_SECONDS, ANSWER_SECONDS = 300, 60
SOAK_PARTS = 10
type Chat = list[dict[str, str]]


@dataclass
class Result:
    seconds: float = 0
    delays: list[float] = field(default_factory=list)  # of the requests that succeeded
    errors: int = 0


def serve_stock(model: str, port: int) -> None:
    """What a user would write. The encoder has the model's shape and random weights, since speed needs no more."""
    import transformers
    import uvicorn
    from fastapi import Body, FastAPI

    from emoberta_cnn.models.loading import load_model

    ours, tokenizer = load_model(resolve(model))
    stock = transformers.AutoModelForSequenceClassification.from_config(ours.config.backbone_config).eval()
    plain = transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer.backend_tokenizer)
    pipeline, app = transformers.pipeline("text-classification", stock, tokenizer=plain, device="cpu"), FastAPI()
    del ours

    @app.post("/predict")
    async def predict(inputs: str = Body(embed=True)) -> list[dict]:
        return pipeline(inputs, top_k=None)

    @app.post("/threaded")
    def threaded(inputs: str = Body(embed=True)) -> list[dict]:
        return pipeline(inputs, top_k=None)

    uvicorn.run(app, host=HOST, port=port, log_level="warning", timeout_keep_alive=ANSWER_SECONDS)


@contextmanager
def running(*words: str) -> Iterator[tuple[int, psutil.Process]]:
    with socket.create_server((HOST, 0)) as probe:
        port = probe.getsockname()[1]
    with psutil.Popen([sys.executable, *words, "--port", str(port)], stdin=subprocess.DEVNULL) as server:
        try:
            deadline = time.monotonic() + START_SECONDS
            while not is_listening(port):
                if server.poll() is not None or time.monotonic() > deadline:
                    sys.exit("the server did not start")
                time.sleep(0.2)
            yield port, server
        finally:
            if server.poll() is None:
                server.kill()


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0


def request(path: str, value: object) -> bytes:
    body = json.dumps(value)
    head = f"POST {path} HTTP/1.1\r\nHost: {HOST}\r\nContent-Type: application/json\r\nContent-Length: {len(body)}"
    return f"{head}\r\n\r\n{body}".encode()


def texts(chats: list[Chat], path: str) -> Iterator[list[bytes]]:
    """Each text alone, without end. `/predict` has no cache, so a repeat costs the same."""
    prepared = [[request(path, {"inputs": turn["text"]})] for chat in chats for turn in chat]
    while True:
        yield from prepared


def growing(chats: list[Chat]) -> Iterator[list[bytes]]:
    """Each chat, sent again after every turn. A number in its first turn keeps a repeat from being cached."""
    for number in count():
        first, *rest = chats[number % len(chats)]
        chat = [first | {"text": f"{first['text']} {number}"}, *rest]
        yield [request("/conversations", {"messages": chat[: stop + 1]}) for stop in range(len(chat))]


def mixed(one: Iterator[list[bytes]], other: Iterator[list[bytes]]) -> Iterator[list[bytes]]:
    for chat in other:
        yield chat
        yield from islice(one, len(chat))


async def load(port: int, visits: Iterator[list[bytes]], clients: int, requests: int, seconds: float) -> Result:
    """Each client sends one visit's requests in turn, then takes the next, until the count or the time is up."""
    result, tickets, started = Result(), iter(range(requests)), time.perf_counter()

    async def client() -> None:
        reader, writer = await asyncio.open_connection(HOST, port)
        own = (data for visit in visits for data in visit)
        try:
            for _, data in zip(tickets, own, strict=False):
                if (sent := time.perf_counter()) > started + seconds:
                    break
                writer.write(data)
                async with asyncio.timeout(ANSWER_SECONDS):
                    head = (await reader.readuntil(b"\r\n\r\n")).lower()
                    await reader.readexactly(int(head.partition(b"content-length:")[2].split()[0]))
                if head.startswith(b"http/1.1 200"):
                    result.delays.append(time.perf_counter() - sent)
                else:
                    result.errors += 1
        except OSError, EOFError:
            result.errors += 1
        finally:
            writer.close()

    await asyncio.gather(*(client() for _ in range(clients)))
    result.seconds = time.perf_counter() - started
    return result


def measure(name: str, target: tuple[int, psutil.Process], *settings: object) -> float:
    """Prints a row, and gives the requests a second."""
    port, server = target
    before, own = sum(server.cpu_times()[:2]), time.process_time()
    result = asyncio.run(load(port, *settings))
    done = len(result.delays)
    cpu = [sum(server.cpu_times()[:2]) - before, time.process_time() - own]
    times = [*np.percentile(result.delays or [np.nan], [50, 99]), *np.divide(cpu, max(done, 1))]
    cells = [f"{done:,}", result.errors, f"{done / result.seconds:.0f}", *(f"{1000 * each:.2f}" for each in times)]
    print(f"| {name}", *cells, f"{server.memory_info().rss / 1e6:.0f} |", sep=" | ", flush=True)
    return done / result.seconds


def main(args: argparse.Namespace) -> None:
    rows = (row for row in corpus("meld", "test", args.corpora).to_list() if row["text"].strip())
    groups = groupby(rows, key=lambda row: row["conversation"])
    chats = [[{"speaker": row["speaker"], "text": row["text"]} for row in group] for _, group in groups]
    timed, warm_up = (args.clients, args.requests, args.seconds), (args.clients, args.clients, args.seconds)
    print("| Server | Answered | Errors | Requests/s | p50, ms | p99, ms | CPU ms each | Clients' CPU ms each | MB |")
    print("|---" * 9 + "|", flush=True)

    with running(__file__, "--model", args.model) as stock:
        asyncio.run(load(stock[0], texts(chats, "/predict"), *warm_up))
        routes = {"stock, `async def`": "/predict", "stock, `def`": "/threaded"}
        best = max(measure(name, stock, texts(chats, path), *timed) for name, path in routes.items())

    flags = ["--model", args.model, "--device", "cpu", "--cache-mb", args.cache_mb]
    flags += ["--language", args.language] if args.language else []
    with running("-m", "emoberta_cnn", "serve", *flags) as ours:
        lone, resent = texts(chats, "/predict"), growing(chats)
        asyncio.run(load(ours[0], lone, *warm_up))
        rate = measure("ours, `/predict`", ours, texts(chats, "/predict"), *timed)
        measure("ours, `/conversations`", ours, resent, *timed)
        part = (args.clients, args.soak // SOAK_PARTS, args.soak_seconds / SOAK_PARTS)
        for number in range(SOAK_PARTS if args.soak else 0):
            measure(f"soak, part {number + 1}", ours, mixed(lone, resent), *part)
    print(f"\n`/predict` answers {rate / best:.1f} times as many requests as the better stock server.")


if __name__ == "__main__":
    parser = make_parser(__doc__)
    parser.add_argument("--model", default="fast")
    parser.add_argument("--language", help="passed to our server")
    parser.add_argument("--cache-mb", default="128", help="passed to our server, which grows until its cache is full")
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("--requests", type=int, default=5_000, help="the most in each timed row")
    parser.add_argument("--seconds", type=float, default=20, help="the longest that each timed row takes")
    parser.add_argument("--soak", type=int, default=50_000, help="requests, to both routes; 0 for none")
    parser.add_argument("--soak-seconds", type=float, default=900, help="the longest that the soak takes")
    parser.add_argument("--port", type=int, help=argparse.SUPPRESS)  # this script is the stock server too
    arguments = parser.parse_args()
    if arguments.port:
        serve_stock(arguments.model, arguments.port)
    else:
        main(arguments)
