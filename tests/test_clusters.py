"""A recognizer in other processes, in a container and in a notebook."""

import builtins
import io
import json
import os
import pickle
import shutil
from pathlib import Path

import datasets
import lxml.html
import numpy as np
import pytest
import torch
from loopback_hub import TOKEN, Repo
from test_push import hub  # noqa: F401
from tiny import WORDS, python, scores, ticket_rows

import emoberta_cnn
from emoberta_cnn import recognizer as module
from emoberta_cnn.inference import onnx_engine, threads

CHATS = [[{"speaker": row["author"], "text": row["message"]} for row in ticket_rows(2, seed)] for seed in range(6)]


def test_a_pickle_holds_the_name_and_settings(model_dir, tmp_path, monkeypatch):
    monkeypatch.chdir(model_dir.parent)
    first = emoberta_cnn.load(model_dir.name, engine="torch", language="de", negative=["joy"])
    data = pickle.dumps(first)
    assert len(data) < 1000 and pickle.loads(data) is first
    monkeypatch.chdir(tmp_path)
    module._loaded.clear()
    second = pickle.loads(data)
    assert second is not first and second.predict(WORDS) == first.predict(WORDS) and pickle.dumps(second) == data


def test_map_runs_in_two_processes_and_caches_until_the_model_changes(model_dir, tmp_path):
    folder = shutil.copytree(model_dir, tmp_path / "model")
    datasets.Dataset.from_dict({"messages": CHATS}).save_to_disk(tmp_path / "data")

    def mapped():
        recognizer = emoberta_cnn.load(folder, engine="torch", device="cpu")
        result = datasets.load_from_disk(tmp_path / "data").map(
            lambda row: {"turns": [turn.to_dict() for turn in recognizer.predict(row["messages"])]}, num_proc=2
        )
        expected = [turn.confidence for chat in recognizer.predict_many(CHATS) for turn in chat]
        assert [turn["confidence"] for chat in result["turns"] for turn in chat] == pytest.approx(expected, abs=1e-4)
        return {each["filename"]: Path(each["filename"]).stat().st_mtime_ns for each in result.cache_files}

    first = mapped()
    assert len(first) == 2 and mapped() == first
    os.utime(folder / "model.safetensors")
    assert mapped().keys().isdisjoint(first)


PINNED = """
import os, pickle, sys, emoberta_cnn
recognizer = emoberta_cnn.load("me/model", engine="torch", revision="main", token=sys.argv[1])
open("recognizer.pickle", "wb").write(pickle.dumps(recognizer))
print(recognizer.revision)

# A child that uses the threads of its parent, or frees them as it exits, would hang.
import signal, torch
torch.set_num_threads(4)
both = [recognizer, emoberta_cnn.load(sys.argv[2], engine="onnx")]
def answers():
    torch.ones(10**6).exp()
    return [[turn.emotion for turn in (each.live().add("late box"), *each.predict(["great"] * 40))] for each in both]
expected = answers()
if not os.fork():
    signal.alarm(30)
    sys.exit(answers() != expected)
print(os.wait()[1], answers() == expected)
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="forks")
def test_a_private_model_is_pinned_without_its_token_and_forking_is_safe(hub, model_dir, tmp_path):  # noqa: F811
    emoberta_cnn.load(model_dir, engine="onnx")  # builds the graph
    repo = hub.repos["model", "me/model"] = Repo(True, {each.name: each.read_bytes() for each in model_dir.iterdir()})
    home = {"HF_HOME": str(tmp_path), "HF_HUB_CACHE": str(tmp_path / "hub"), "HF_ENDPOINT": hub.url, "HF_TOKEN": ""}
    settings = {"HF_HUB_DISABLE_XET": "1", "HF_HUB_OFFLINE": "0", "OMP_NUM_THREADS": "4", "OMP_WAIT_POLICY": "passive"}
    output = python("-c", PINNED, TOKEN, model_dir, cwd=tmp_path, **home, **settings)
    assert output.split() == [repo.commit, "0", "True"]
    data = (tmp_path / "recognizer.pickle").read_bytes()
    assert b"me/model" in data and repo.commit.encode() in data and TOKEN.encode() not in data


def test_threads_keep_to_a_containers_quota(model_dir, monkeypatch):
    quota, exists, real_open, asked = "/sys/fs/cgroup/cpu.max", os.path.exists, open, []
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    monkeypatch.setattr(os.path, "exists", lambda path: path == quota or exists(path))
    monkeypatch.setattr(
        builtins,
        "open",
        lambda path, *a, **k: io.StringIO("50000 100000") if path == quota else real_open(path, *a, **k),
    )
    monkeypatch.setattr(torch, "get_num_threads", lambda: 64)
    monkeypatch.setattr(torch, "set_num_threads", asked.append)
    assert emoberta_cnn.load(model_dir, engine="onnx").scorer.engine.cores == 1 and asked == [1]
    monkeypatch.setenv("OMP_NUM_THREADS", "3")
    assert threads.cores() == 3


def test_the_cache_may_be_deleted_after_loading(model_dir, recognizer, tmp_path, monkeypatch):
    monkeypatch.setattr(onnx_engine, "cores", lambda: 2)
    loaded = emoberta_cnn.load(model_dir, engine="onnx")
    graph = Path(loaded.scorer.engine.path)
    copy = shutil.copytree(graph.parent, tmp_path / "copy")
    shutil.rmtree(graph.parent)
    expected = scores(recognizer.predict(WORDS * 4))
    np.testing.assert_allclose(scores(loaded.predict(WORDS * 4)), expected, atol=1e-4)
    np.testing.assert_allclose(scores(map(loaded.live().add, WORDS * 4)), expected, atol=1e-4)
    shutil.move(copy, graph.parent)  # spares later tests a build


@pytest.mark.parametrize("engine", ["onnx", "torch"])
def test_live_chats_share_a_bounded_cache_and_keep_their_scores(model_dir, engine):
    recognizer = emoberta_cnn.load(model_dir, engine=engine, device="cpu", cache_mb=0.05)
    chats, said = [recognizer.live() for _ in CHATS], []
    for turns in zip(*CHATS, strict=False):
        said.append([chat.add(**turn) for chat, turn in zip(chats, turns, strict=True)])
        assert 0 < recognizer._pasts.size <= 50_000
    for live, batch in zip(zip(*said, strict=True), recognizer.predict_many(CHATS), strict=True):
        np.testing.assert_allclose(scores(live), scores(batch[: len(live)]), atol=1e-4)
    chats.clear()
    assert recognizer._pasts.size == 0


def test_predictions_become_dicts_and_tables(recognizer):
    text = "<img src=x onerror=alert(1)> $5 & \ud83d"
    turns = recognizer.predict([{"speaker": "<b>", "text": text}, " "])
    copy = json.loads(json.dumps(turns[0].to_dict()))
    assert type(turns[0])(**copy) == turns[0] and turns[0].to_dict()["scores"] is not turns[0].scores
    many = recognizer.predict_many([WORDS] * 8)
    one, both, cut = (lxml.html.fromstring(each._repr_html_()) for each in (turns[0], turns, many))
    assert [cell.text_content() for cell in one.iter("td")][:3] == ["<b>", text[:-1] + "?", turns[0].emotion]
    assert [len(each.findall(".//tbody/tr")) for each in (one, both, cut)] == [1, 2, 100]
    assert "12 more turns" in cut.text_content() and "None" not in both.text_content()


def test_the_version_is_shown(cli):
    assert cli("--version")[:2] == (0, f"emoberta-cnn {emoberta_cnn.__version__}\n")
