"""Each reader's CPU time and peak memory at two sizes. Reading only: no model is loaded."""

import argparse
import gzip
import json
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

START = 1_700_000_000
# Each reading has a process of its own. Linux's VmHWM, unlike `ru_maxrss`, is not inherited from this one.
READ = """
import re, sys, time
import ftfy, lxml.etree, webvtt
from emoberta_cnn.data.options import ReadOptions
from emoberta_cnn.data.source import read

def peak():
    return int(re.search(r"VmHWM:\\s+(\\d+)", open("/proc/self/status").read())[1]) / 1024

start, before = time.process_time(), peak()
with read(sys.argv[1], ReadOptions(mapping=sys.argv[2:])) as source:
    print(sum(1 for _ in source.turns()), time.process_time() - start, peak() - before)
"""
MAPPING = ["turns=log", "text=said.plain", "speaker=by.nick"]


def chat(count: int) -> Iterator[tuple[int, str, str]]:
    return ((n, ("Ana Li", "Bo Ek")[n % 2], f"Order {n} came late, and the box was wet.") for n in range(count))


def clock(n: int) -> str:
    return f"{n // 3600 % 100:02}:{n // 60 % 60:02}:{n % 60:02}"


def lines(shape: str, head: str = "") -> Callable[[int], str]:
    def make(count: int) -> str:
        turns = (
            shape.format(n=n, name=name, text=text, clock=clock(n), parent=n - 1 if n % 10 else "")
            for n, name, text in chat(count)
        )
        return head + "".join(turns)

    return make


def export(turn: Callable[[int, str, str], Any], whole: Callable[[list], Any] = list) -> Callable[[int], str]:
    return lambda count: json.dumps(whole([turn(*each) for each in chat(count)]))


def chatgpt(messages: list) -> Any:
    nodes = {str(n): {"parent": str(n - 1), "children": [], "message": own} for n, own in enumerate(messages)}
    return [{"id": "c", "mapping": nodes}]


def aws_words(n: int, name: str, text: str) -> list:
    said = {"start_time": str(n), "end_time": str(n), "speaker_label": name}
    return [said | {"alternatives": [{"content": word}]} for word in text.split()]


def word_document(count: int) -> dict[str, str]:
    body = lines("<p><r><t>{name}   {clock}</t><br/><t>{text}</t></r></p>")(count)
    space = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    return {"word/document.xml": f'<document xmlns="{space}">{body}</document>'}


WHATSAPP = lines("06.05.24 à 09:05 - {name}: {text}\n")
FILES: dict[str, Callable[[int], str | dict[str, str]]] = {
    "CSV.csv": lines('{name},"{text}"\n', "speaker,text\n"),
    "CSV of replies.csv": lines('{n},{parent},{name},"{text}"\n', "id,parent_id,author,text\n"),
    "CSV of HTML bodies.csv": lines('{name},"<p>{text}</p><blockquote>Hi</blockquote>"\n', "author,body\n"),
    "CSV of quoted replies.csv": lines('{name},"{text}\n\nOn Monday, Cy wrote:\n> Hi"\n', "author,body\n"),
    "JSON Lines in gzip.jsonl.gz": lines('{{"speaker": "{name}", "text": "{text}"}}\n'),
    "ChatGPT.json": export(lambda n, _, text: {"author": {"role": "user"}, "content": {"parts": [text]}}, chatgpt),
    "Claude.json": export(
        lambda n, _, text: {"uuid": str(n), "parent_message_uuid": str(n - 1), "sender": "human", "text": text},
        lambda turns: [{"chat_messages": turns}],
    ),
    "OpenAI responses.json": export(
        lambda n, _, text: {"object": "response", "id": n, "output": [{"type": "message", "content": [{"text": text}]}]}
    ),
    "Intercom.json": export(
        lambda n, name, text: {"body": f"<p>{text}</p>", "author": {"name": name, "type": "user"}},
        lambda turns: {"conversation_parts": {"conversation_parts": turns}},
    ),
    "Messenger.json": export(
        lambda n, name, text: {"sender_name": name, "timestamp_ms": (START - n) * 1000, "content": f"{text} \xc3\xa9"},
        lambda turns: {"messages": turns},
    ),
    "Slack.json": export(lambda n, name, text: {"type": "message", "ts": f"{START + n}.1", "user": name, "text": text}),
    "Discord.json": export(
        lambda n, name, text: {"type": "Default", "content": text, "author": {"name": name}},
        lambda turns: {"guild": {"id": 1}, "channel": {"name": "help"}, "messages": turns},
    ),
    "Telegram.json": export(
        lambda n, name, text: {"type": "message", "date": "2024-05-06", "from": name, "text": [text, {"text": "!"}]},
        lambda turns: {"id": 1, "type": "personal_chat", "messages": turns},
    ),
    "Whisper.json": export(lambda n, _, text: {"start": n, "text": text}, lambda turns: {"segments": turns}),
    "Deepgram.json": export(
        lambda n, _, text: {"start": n, "speaker": n % 2, "transcript": text},
        lambda turns: {"results": {"utterances": turns}},
    ),
    "AWS Transcribe.json": export(
        aws_words, lambda turns: {"results": {"transcripts": [1], "items": [word for own in turns for word in own]}}
    ),
    "A mapping.json": export(
        lambda n, name, text: {"by": {"nick": name}, "said": {"plain": text}}, lambda turns: {"log": turns}
    ),
    "WhatsApp in a zip.zip": lambda count: {"_chat.txt": WHATSAPP(count)},
    "Zoom chat.txt": lines("{clock} From {name} to Everyone:\n\t{text}\n"),
    "Otter.txt": lines("{name}  {clock}\n{text}\n\n"),
    "Meet.txt": lines("{clock}\n{name}: {text}\n", "Call - Transcript\n"),
    "Teams in Word.docx": word_document,
    "WebVTT.vtt": lines("{clock}.000 --> {clock}.900\n<v {name}>{text}</v>\n\n", "WEBVTT\n\n"),
    "Files of 20 turns in a zip.zip": lambda count: dict.fromkeys(
        (f"{n}.txt" for n in range(count // 20)), lines("{name}: {text}\n")(20)
    ),
    "E-mails in a zip.zip": lambda count: {
        f"{n}.eml": f"From: {name} <a@example.com>\nSubject: Box\n\n{text}\n" for n, name, text in chat(count)
    },
}


def write(path: Path, content: str | dict[str, str]) -> None:
    if isinstance(content, str):
        path.write_bytes(gzip.compress(content.encode(), 1) if path.suffix == ".gz" else content.encode())
        return
    with zipfile.ZipFile(path, "w") as archive:
        for name, text in content.items():
            archive.writestr(name, text)


def measure(path: Path, count: int) -> str:
    write(path, FILES[path.name](count))
    command = [sys.executable, "-c", READ, str(path), *(MAPPING if path.stem == "A mapping" else [])]
    turns, seconds, megabytes = map(float, subprocess.check_output(command).split())
    if turns != count:
        raise SystemExit(f"{path.name} gave {turns:.0f} turns, not {count}")
    return f"{seconds:.2f} s | {megabytes:.0f} MB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turns", nargs="+", type=int, default=[10_000, 100_000])
    parser.add_argument("--only", default="", help="the inputs whose names hold this")
    args = parser.parse_args()
    print("| Input |", " | ".join(f"{count:,} turns | Memory added" for count in args.turns), "|")
    print("|---" * (1 + 2 * len(args.turns)) + "|")
    with tempfile.TemporaryDirectory() as folder:
        for name in (name for name in FILES if args.only in name):
            figures = " | ".join(measure(Path(folder, name), count) for count in args.turns)
            print(f"| {name.partition('.')[0]} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
