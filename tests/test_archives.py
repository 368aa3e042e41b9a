"""Pipes, archives, folders and several files."""

import gzip
import os
import tempfile
import threading

import pytest
from reading import CHAT, LINES, ONE, THREE, TWO, names, rows_of, said, save, texts, turns_of, zipped
from tiny import read_csv

from emoberta_cnn import InputError
from emoberta_cnn.data import limits
from emoberta_cnn.data.loading import load_data
from emoberta_cnn.data.options import Files

NAMED = "".join(f"{name}: {text}\n" for name, text in CHAT)
WHATSAPP = "".join(f"[06.05.24, 09:00:00] {line}\n" for line in NAMED.splitlines())


@pytest.mark.parametrize("pack", [bytes, gzip.compress, lambda content: zipped({"a.txt": content})])
def test_a_pipe_is_read_once(tmp_path, pack):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_bytes, args=[pack(NAMED.encode() * 1000)], daemon=True).start()
    assert load_data(pipe).table("all").to_dict()["text"] == list(LINES) * 1000


def test_gzip(tmp_path):
    assert texts(turns_of(save(tmp_path / "a.jsonl.gz", gzip.compress(b'{"text": "a"}\n{"text": "b"}')))) == ["a", "b"]


@pytest.mark.parametrize(
    ("chat", "name"), [("_chat.txt", "Trip"), ("WhatsApp Chat with Bo.txt", "WhatsApp Chat with Bo")]
)
def test_a_whatsapp_zip_is_read_without_its_attachments(tmp_path, chat, name):
    members = {chat: WHATSAPP, "1.jpg": b"\xff", "budget.csv": "a,b\n", f"__MACOSX/._{chat}": b"\0"}
    assert turns_of(save(tmp_path / "Trip.zip", zipped(members))) == [(name, *turn) for turn in CHAT]


def test_a_slack_export_gives_channels_and_threads_with_real_names(tmp_path):
    def message(second, user, text, **more):
        return {"type": "message", "ts": f"171500000{second}.0", "user": user, "text": text, **more}

    members = {
        "users.json": [{"id": "U0", "profile": {"real_name": "Ana Li"}}, {"id": "U1", "real_name": "Bo Ek"}],
        "channels.json": [{"name": "help"}],
        "help/2024-05-05.json": [],
        "help/2024-05-06.json": [message(0, "U0", ONE), message(1, "U1", "Tea?", thread_ts="7")],
        "help/2024-05-07.json": [message(2, "U1", TWO), message(3, "U0", THREE), message(4, "U0", "No", thread_ts="7")],
        "news/2024-05-07.json": [message(5, "U1", "Hello")],
    }
    for name, content in members.items():
        save(tmp_path / "export" / name, content)
    expected = [("help", *turn) for turn in CHAT] + [("help/7", "Bo Ek", "Tea?"), ("help/7", "Ana Li", "No")]
    for data in (tmp_path / "export", save(tmp_path / "a.zip", zipped(members))):
        assert turns_of(data) == [*expected, ("news", "Bo Ek", "Hello")]
    assert said(turns_of(tmp_path / "export/news/2024-05-07.json")) == [("Bo Ek", "Hello")]


def test_a_messenger_thread_goes_on_across_its_files(tmp_path):
    messages = [{"sender_name": name, "timestamp_ms": n + 1, "content": text} for n, (name, text) in enumerate(CHAT)]
    members = {
        f"inbox/bo/message_{n}.json": {"title": "Bo", "messages": own}
        for n, own in ((1, messages[2:]), (2, messages[1::-1]))
    }
    assert turns_of(save(tmp_path / "a.zip", zipped(members))) == [("Bo", *turn) for turn in CHAT]


def test_each_of_several_files_is_read_as_it_would_be_alone(tmp_path):
    paths = [
        save(tmp_path / "a.txt", NAMED),
        save(tmp_path / "b.csv", "author,body,time,label\nBo,second,10:00,joy\nAna,first,9:00,anger\n"),
        save(tmp_path / "more/c.csv", "ticket,text\n1,x\n2,y\n"),
        save(tmp_path / "more/d.csv.gz", gzip.compress(b"ticket,text\n1,z\n")),
    ]
    save(tmp_path / "README.md", "Our calls")
    for data in (tmp_path, Files(map(str, paths))):
        rows = turns_of(data)
        assert names(rows) == [*"aaabb", "c/1", "c/2", "d/1"] and texts(rows) == [*LINES, "first", "second", *"xyz"]
        assert [row["label"] for row in rows_of(data)][2:5] == [None, "anger", "joy"]
    assert len(load_data(tmp_path).table("all")) == 8
    save(tmp_path / "e.csv", "a,b\n1,2\n")
    with pytest.raises(InputError, match=r"e\.csv: found no text column"):
        turns_of(tmp_path)


def test_predict_takes_several_files_and_replaces_none(predict, refused, tmp_path):
    first, second = (save(tmp_path / "in" / name, "speaker,text,n\nAna,late,1\n") for name in ("a.csv", "sub/b.csv"))
    for data in ([first, second], [tmp_path / "in"]):
        predict(*data, "-o", tmp_path / "out.csv")
        rows = read_csv(tmp_path / "out.csv")
        assert [(row["source_file"], row["conversation"], row["n"]) for row in rows] == [
            (str(first), "a", "1"),
            (str(second), "b", "1"),
        ]
        assert "is an input" in refused("predict", *data, "-o", second)


def test_evaluate_takes_several_files_and_replaces_none(cli, refused, model_dir, tickets, tmp_path):
    other = save(tmp_path / "predictions.csv", "text,label\ngreat,joy\n")
    assert cli("evaluate", tickets, other, "--model", model_dir)[0] == 0
    assert "is an input" in refused("evaluate", tickets, other, "--model", model_dir, "-o", tmp_path)


def test_nothing_is_unpacked_outside_a_temporary_folder(tmp_path, monkeypatch):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    path = save(tmp_path / "a.zip", zipped({"../../../../up.txt": NAMED, str(tmp_path / "root.txt"): NAMED}))
    assert len(turns_of(path)) == 6 and sorted(tmp_path.rglob("*")) == [path, scratch]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv.gz", gzip.compress(b"text\n" * 1000), "what is unpacked over"),
        ("a.zip", zipped({"a.csv": "text\n" * 1000}), "what is unpacked over"),
        ("a.json.gz", gzip.compress(b"[" + b" " * 500 + b"]"), "a.json is over"),
        ("a.zip", zipped({"a.jpg": "x"}), "holds no file that can be read"),
        ("a.zip", zipped({"a.txt": NAMED})[:-30], "damaged"),
        ("a.txt.gz", gzip.compress(NAMED.encode())[:-9], "damaged"),
        ("a.tar.gz", gzip.compress(b"x"), "unpack it"),
        ("a.pdf", b"%PDF", "save it as"),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_bad_archives(tmp_path, monkeypatch, name, content, message):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 1000)
    monkeypatch.setattr(limits, "JSON_BYTES", 100)
    with pytest.raises(InputError, match=message):
        turns_of(save(tmp_path / name, content))
