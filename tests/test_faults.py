"""A fault is recovered from, or gives one line with the file and the remedy."""

import io
import os
import resource
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import httpx2
import pytest
import torch
from huggingface_hub import constants, get_session
from tiny import ROOT, scores, ticket_rows, write_csv

import emoberta_cnn
from emoberta_cnn import devices
from emoberta_cnn.data.splits import hold_out
from emoberta_cnn.data.table import label_names, make_table
from emoberta_cnn.errors import WriteError, writing
from emoberta_cnn.files import scratch_folder
from emoberta_cnn.inference import engines
from emoberta_cnn.inference.torch_engine import TorchEngine
from emoberta_cnn.models.encoders import load_encoder
from emoberta_cnn.models.store import resolve
from emoberta_cnn.output.tables import SUFFIXES, Table, write_table

COMMIT = "a" * 40


@contextmanager
def room_for(size):
    """No file may grow past `size`: a full disk, even for root."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def cut(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])


def test_an_empty_folder_is_filled_in_place_with_files_of_one_mode(cli, model_dir, tmp_path, monkeypatch):
    (tmp_path / "lost+found").mkdir()
    monkeypatch.chdir(tmp_path)
    assert cli("export", model_dir, ".")[0] == 0
    assert Path("model.safetensors").is_file() and not list(Path().glob(".*"))
    assert len({path.stat().st_mode for path in Path().iterdir() if path.is_file()}) == 1


def test_a_read_only_output_is_not_replaced(refused, tickets, model_dir, tmp_path):
    (path := tmp_path / "out.csv").write_text("old")
    path.chmod(0o444)
    assert "out.csv is read-only" in refused("predict", tickets, "--model", model_dir, "-o", path)
    assert path.read_text() == "old"


def test_what_a_killed_process_left_is_removed_and_a_living_one_s_is_not(cli, model_dir, tmp_path, monkeypatch):
    folders = [tmp_path / name for name in ("temp", "model")]
    for folder in folders:
        folder.mkdir()
    code = """
import os, pathlib
from emoberta_cnn.files import scratch_folder, staged, staged_folder
with scratch_folder(), staged(pathlib.Path("out.csv")), staged_folder(pathlib.Path("model")):
    os.kill(os.getpid(), 9)
"""
    settings = os.environ | {"TMPDIR": str(folders[0]), "PYTHONPATH": str(ROOT)}
    assert subprocess.run([sys.executable, "-c", code], cwd=tmp_path, env=settings).returncode == -signal.SIGKILL
    assert len(list(tmp_path.rglob(".*"))) == 3
    monkeypatch.setattr("tempfile.tempdir", str(folders[0]))
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"text\nhello\n")))
    assert cli("predict", "-", "--model", model_dir, "--engine", "torch", "-o", tmp_path / "out.csv")[0] == 0
    assert cli("export", model_dir, folders[1])[0] == 0
    assert not list(tmp_path.rglob(".*"))
    with scratch_folder() as first, scratch_folder():
        assert first.exists()


def test_a_damaged_graph_is_built_again_and_a_copied_one_is_not(model_dir, tmp_path, monkeypatch):
    monkeypatch.setattr("emoberta_cnn.inference.engines.cache_folder", lambda _: tmp_path)

    def answer():
        return scores(emoberta_cnn.load(model_dir, engine="onnx").predict(["late box"])).tolist()

    expected = answer()
    (graph,) = tmp_path.glob("*/model.onnx")
    for damage in (lambda: graph.write_bytes(graph.read_bytes()[::-1]), graph.with_name("tokenizer.json").unlink):
        damage()
        assert answer() == expected
    os.utime(graph, (1, 1))
    assert answer() == expected and graph.stat().st_mtime == 1


def test_a_cache_that_cannot_be_written_leaves_the_torch_engine(model_dir, monkeypatch):
    def read_only(*_):
        raise OSError(30, "Read-only file system")

    monkeypatch.setattr("huggingface_hub.cached_assets_path", read_only)
    assert isinstance(emoberta_cnn.load(model_dir, device="cpu").scorer.engine, TorchEngine)
    with pytest.raises(WriteError, match="read-only file system; set HF_HOME"):
        emoberta_cnn.load(model_dir, engine="onnx")


@pytest.mark.parametrize("name", ["model.safetensors", "config.json", "tokenizer.json", "tokenizer_config.json"])
def test_a_truncated_file_is_named(refused, model_dir, backbones, tickets, tmp_path, name):
    model, backbone = tmp_path / "model", tmp_path / "backbone"
    for source, copy in ((model_dir, model), (backbones["bert"], backbone)):
        cut(shutil.copytree(source, copy) / name)
    assert f"{model / name} is damaged" in refused("predict", tickets, "--model", model)
    assert f"{backbone / name} is damaged" in refused(
        "train", "--data", tickets, "--backbone", backbone, "-o", tmp_path / "out"
    )


@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_full_disk_names_the_table(tmp_path, suffix):
    table = Table(["text"], lambda: ([os.urandom(50).hex()] for _ in range(2000)))
    with pytest.raises(WriteError, match=f"out{suffix}: .*free some space"), room_for(20_000):
        write_table(table, tmp_path / f"out{suffix}")
    assert not list(tmp_path.iterdir())


def test_a_full_disk_names_the_model_or_the_temporary_folder(refused, model_dir, tmp_path):
    data = write_csv(tmp_path / "in.csv", ticket_rows(400))
    with room_for(40_000):
        lines = refused("export", model_dir, tmp_path / "out"), refused("predict", data, "--model", model_dir)
        with pytest.raises(WriteError), writing(tmp_path):
            torch.save(torch.ones(50_000), tmp_path / "optimizer.pt")
    assert f"cannot write {tmp_path / 'out'}" in lines[0] and "TMPDIR" in lines[1]


def test_a_run_that_filled_the_disk_goes_on_and_learns_a_label_that_only_one_turn_has(train, tmp_path):
    rows = [*ticket_rows(5), {"ticket_id": "last", "author": "Ana", "message": "box box", "label": "rare"}]
    settings = {"data": write_csv(tmp_path / "in.csv", rows), "max_steps": 1, "dev_share": 0.9, "lora_rank": 2}
    with pytest.raises(WriteError, match=r"a checkpoint in .*to resume"), room_for(40_000):
        train(**settings)
    train(**settings)
    assert "rare" in resolve(tmp_path / "out").config["label2id"]
    assert len({path.stat().st_mode for path in (tmp_path / "out").iterdir() if path.is_file()}) == 1


@pytest.mark.parametrize(
    "conversations",
    [["ab", "ab", "ab", "ac"], ["abababababc"], ["abac", "abad"], ["ab", "ab", "ab", "c", "c"]],
    ids=["one has it", "the last turn has it", "each has its own", "two have it"],
)
def test_holding_out_dev_leaves_every_label_in_train(conversations):
    table = make_table(
        {"conversation": str(number), "text": f"turn {place} of {number}", "label": label}
        for number, labels in enumerate(conversations)
        for place, label in enumerate(labels)
    )
    for seed in range(8):
        train, dev = hold_out(table, 0.5, seed)
        assert label_names(train) == label_names(table) and label_names(dev)
        assert sorted([*train["text"], *dev["text"]]) == sorted(table["text"])


def test_too_many_labels_are_counted(refused, model_dir, tmp_path):
    data = write_csv(tmp_path / "in.csv", ({"text": f"box {n}", "label": f"id{n}"} for n in range(1100)))
    training = ("train", "--data", data, "--backbone", model_dir, "-o", tmp_path / "out")
    for words in (training, ("evaluate", data, "--model", model_dir, "--engine", "torch")):
        assert "1,100 different labels" in refused(*words)


@pytest.mark.parametrize("fault", [httpx2.ConnectError, httpx2.ProxyError])
def test_without_the_hub_a_backbone_comes_from_the_cache_or_fails_at_once(backbones, tmp_path, monkeypatch, fault):
    requests = []

    def refuse(_, request, **__):
        requests.append(request)
        raise fault("no way")

    monkeypatch.setattr(type(get_session()), "send", refuse)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    with pytest.raises(OSError, match=r"MiniLM.* is not in the cache .*HF_HOME") as caught:
        emoberta_cnn.load("fast", engine="torch", device="cpu")
    assert isinstance(caught.value, emoberta_cnn.InputError) and "\n" not in str(caught.value) and len(requests) <= 1

    snapshot = shutil.copytree(backbones["bert"], tmp_path / "models--me--tiny/snapshots" / COMMIT)
    assert load_encoder("me/tiny", COMMIT)[0].config.model_type == "bert"
    (snapshot / "tokenizer.json").unlink()
    with pytest.raises(emoberta_cnn.InputError, match=r"me/tiny (lacks its tokenizer|is not in the cache)"):
        load_encoder("me/tiny", COMMIT)
    cut(snapshot / "model.safetensors")
    with pytest.raises(OSError, match=r"model\.safetensors, and it is downloaded again"):
        load_encoder("me/tiny", COMMIT)


@pytest.mark.parametrize(
    ("needs", "has_driver", "looks"),
    [("nvidia-cudnn", False, False), ("nvidia-cudnn", True, True), ("rocm", False, True)],
)
def test_pytorch_is_asked_for_a_gpu_unless_its_driver_is_missing(monkeypatch, needs, has_driver, looks):
    def library(name):
        if not has_driver:
            raise OSError(name)

    monkeypatch.setattr(engines, "sys", SimpleNamespace(platform="linux"))
    monkeypatch.setattr(engines, "ctypes", SimpleNamespace(CDLL=library))
    monkeypatch.setattr(engines, "requires", lambda _: [needs])
    monkeypatch.setattr(engines, "version", lambda _: "2.16.0")
    monkeypatch.setattr(devices, "best_device", lambda: torch.device("cuda"))
    assert engines._device() == ("cuda:0" if looks else "cpu")


def test_a_revision_is_refused_where_it_would_pin_nothing(refused, model_dir, tickets, tmp_path):
    for model in ("fast", model_dir):
        assert "only to a Hub model" in refused("export", model, tmp_path / "out", "--revision", "v1")
    for command in ("predict", "evaluate"):
        assert "only to a Hub model" in refused(command, tickets, "--model", model_dir, "--revision", "v1")


@pytest.mark.parametrize(("kind", "notes"), [("cuda", ["CUDA error: no kernel image"]), ("mps", [])])
def test_a_gpu_without_kernels_and_mps_give_way_to_the_cpu(monkeypatch, kind, notes):
    def no_kernel(*_, **__):
        raise RuntimeError("CUDA error: no kernel image\nand more")

    said = []
    monkeypatch.setattr(torch.accelerator, "current_accelerator", lambda **_: torch.device(kind))
    monkeypatch.setattr(torch, "ones", no_kernel)
    monkeypatch.setattr(devices.log, "warning", lambda *words: said.append(words[-1]))
    assert devices.best_device.__wrapped__().type == "cpu" and said == notes
