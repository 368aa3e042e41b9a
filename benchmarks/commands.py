"""Time and peak memory of whole commands, loading included. Unix only."""

import csv
import json
import subprocess
import sys
import tempfile
from itertools import cycle, islice
from pathlib import Path

import openpyxl
import pyarrow as pa
from common import corpus, make_parser
from few_labels import draw
from pyarrow import parquet

sys.path.append(str(Path(__file__).parent.parent / "tests"))
import tiny

STOCK = """
import csv, sys
from transformers import pipeline
classify = pipeline("text-classification", model=sys.argv[1], trust_remote_code=True)
print(classify([row["text"] for row in csv.DictReader(open(sys.argv[2]))], batch_size=32))
"""
# A small parent, since a child's peak memory starts from its parent's.
MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, capture_output=True)
print(f"{time.perf_counter() - start:.1f} s | {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024:,.0f} MB")
"""
CLI = ("-m", "emoberta_cnn")


def measure(title: str, *words: object) -> None:
    command = [sys.executable, "-c", MEASURE, sys.executable, *map(str, words)]
    print(
        f"| {title} | {subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()} |",
        flush=True,
    )


def write(path: Path, count: int) -> Path:
    """Conversations of 20 turns; in a table, ten at a time are interleaved."""
    rows = [
        {
            "conversation": f"c{n // 200}-{n % 10}",
            "speaker": "AB"[n // 10 % 2],
            "text": row["text"],
            "label": row["label"],
        }
        for n, row in enumerate(islice(cycle(SOURCE), count))
    ]
    lines = {
        ".jsonl": lambda n, row: f"{json.dumps(row)}\n",
        ".txt": lambda n, row: f"1/2/24, 10:00 - {row['speaker']}: {row['text']}\n",
        ".text": lambda n, row: f"{row['speaker']}: {row['text']}\n",
        ".srt": lambda n, row: f"{n}\n00:00:01,000 --> 00:00:02,000\n{'AB'[n % 2]}: {row['text']}\n\n",
    }
    if path.suffix in lines:
        path.write_text("".join(lines[path.suffix](n, row) for n, row in enumerate(rows, 1)), encoding="utf-8")
    elif path.suffix == ".json":
        path.write_text(json.dumps([{"messages": rows[first : first + 20]} for first in range(0, count, 20)]))
    elif path.suffix == ".parquet":
        parquet.write_table(pa.Table.from_pylist(rows), path)
    elif path.suffix == ".xlsx":
        book = openpyxl.Workbook(write_only=True)
        sheet = book.create_sheet()
        for cells in (rows[0], *(row.values() for row in rows)):
            sheet.append(list(cells))
        book.save(path)
    else:
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([rows[0], *(row.values() for row in rows)])
    return path


def real_models(folder: Path) -> None:
    ten, many, out = write(folder / "ten.csv", 10), write(folder / "many.csv", 2000), folder / "out.csv"
    measure("`--help`", *CLI, "--help")
    for model in ("default", "fast"):
        subprocess.run([sys.executable, *CLI, "predict", ten, "--model", model], check=True, capture_output=True)
        measure(f"`predict`, 10 turns, `{model}`", *CLI, "predict", ten, "--model", model)
        measure(f"`predict`, 2,000 turns, `{model}`", *CLI, "predict", many, "--model", model, "-o", out)
    fast = ("--model", "fast")
    measure("`predict`, 2,000 turns to a page, `fast`", *CLI, "predict", many, *fast, "-o", folder / "page.html")
    long = folder / "long.csv"
    tiny.write_csv(long, [{"text": " ".join(row["text"] for row in SOURCE[:2000])}])
    measure("`predict`, the same as one message, `fast`", *CLI, "predict", long, *fast, "-o", out)
    measure("`evaluate -o`, 2,000 turns, `fast`", *CLI, "evaluate", many, *fast, "-o", folder / "report")
    chats = corpus("maia", "dev", args.corpora)
    for count in (200, 1000):
        draw(chats, count, 0).to_csv(labels := folder / f"labels-{count}.csv")
        measure(f"`train`, {count:,} labels of MAIA", *CLI, "train", "--data", labels, "-o", folder / f"run-{count}")
    measure("`stock` peer as a script, 10 turns", "-c", STOCK, "distilbert/distilroberta-base", ten)


def tiny_model(folder: Path) -> None:
    """With a model that costs almost nothing, what is left is reading and writing."""
    tiny.SIZE["num_hidden_layers"] = 1
    backbone = tiny.save_backbone("bert", folder / "backbone")
    for part in tiny.make_model(backbone, sorted({row["label"] for row in SOURCE})):
        part.save_pretrained(folder / "tiny")
    model = ("--model", folder / "tiny")
    subprocess.run(
        [sys.executable, *CLI, "predict", write(folder / "a.csv", 10), *model], check=True, capture_output=True
    )
    cases = [("csv", 10, "csv")] + [
        (kind, count, kind) for kind in ("csv", "jsonl", "parquet") for count in (10**5, 10**6)
    ]
    cases += [(kind, 10**5, "csv") for kind in ("xlsx", "json", "txt", "srt", "text")] + [("csv", 10**5, "html")]
    for kind, count, output in cases:
        source = write(folder / f"in.{kind}", count)
        measure(
            f"{count:,} turns, .{kind} to .{output}", *CLI, "predict", source, *model, "-o", folder / f"out.{output}"
        )
    source = write(folder / "in.csv", 10**5)
    measure("`evaluate -o`, 100,000 turns", *CLI, "evaluate", source, *model, "-o", folder / "report")
    methods = ("--method", "swap", "delete", "typo", "--balance", "mean")
    measure("`augment`, 100,000 turns", *CLI, "augment", source, *methods, "--judge", "none", "-o", folder / "balanced")


parser = make_parser(__doc__)
parser.add_argument("part", choices=("real", "tiny"))
args = parser.parse_args()
SOURCE = corpus("meld", "train", args.corpora).to_list()
with tempfile.TemporaryDirectory() as scratch:
    (real_models if args.part == "real" else tiny_model)(Path(scratch))
