"""Chooses what runs a model, and keeps the graphs that were built for ONNX Runtime."""

import ctypes
import hashlib
import json
import os
import shutil
import sys
import time
from contextlib import suppress
from importlib.metadata import requires, version
from pathlib import Path

import tokenization_emoberta_cnn
from emoberta_cnn.errors import NO_RIGHT, NO_ROOM, InputError, WriteError, log, writing
from emoberta_cnn.files import CACHE_REMEDY, cache_folder, remove_abandoned, staged
from emoberta_cnn.inference import ENGINES
from emoberta_cnn.inference.manifest import is_intact, write_manifest
from emoberta_cnn.inference.scoring import Scorer
from emoberta_cnn.models.scheme import LabelScheme
from emoberta_cnn.models.store import ModelName, StoredModel, resolve
from tokenization_emoberta_cnn import EmoBertaCnnTokenizer

KEPT_GRAPHS = 8
GRAPH = "model.onnx"
HERE, HUB_LAYER = Path(__file__).parent, Path(tokenization_emoberta_cnn.__file__).parent
GRAPH_SOURCES = (
    *(HERE / name for name in ("onnx_export.py", "onnx_ops.py", "quantisation.py", "sample.txt")),
    HERE / "manifest.py",
    HERE.parent / "models" / "encoders.py",
    HUB_LAYER / "configuration_emoberta_cnn.py",
    HUB_LAYER / "modeling_emoberta_cnn.py",
)


def open_scorer(model: ModelName, engine: str = "auto", device: str | None = None) -> Scorer:
    if engine not in ENGINES:
        raise InputError(f"engine must be one of {', '.join(ENGINES)}, not {engine!r}")
    if engine in ("onnx", "int8") and device not in (None, "cpu"):
        raise InputError(f"the {engine} engine runs only on the CPU")
    stored = resolve(model)
    if stored.config.get("problem_type") == "regression":
        raise InputError(f"{stored.name} is a regression model and gives no labels; run it with transformers' pipeline")
    if engine == "torch" or (engine == "auto" and (device or _device()) != "cpu"):
        return _torch_scorer(stored, device or _device())
    from emoberta_cnn.inference.onnx_engine import OnnxEngine, weight_levels

    is_int8 = engine == "int8" or (engine == "auto" and stored.bundled)  # those have passed benchmarks/int8.py
    levels = weight_levels() if is_int8 else None
    try:
        built = _build(stored, levels)
    except WriteError as error:
        if engine != "auto":
            raise
        scorer = _torch_scorer(stored, "cpu")
        log.warning("Using the slower torch engine: %s.", error)
        return scorer
    return Scorer(_tokenizer(built), OnnxEngine(built / GRAPH), LabelScheme.from_config(stored.config))


def _tokenizer(built: Path) -> EmoBertaCnnTokenizer:
    """`from_pretrained` would import PyTorch, which takes longer than all the rest of a small job."""
    settings = json.loads((built / "tokenizer_config.json").read_text(encoding="utf-8"))
    return EmoBertaCnnTokenizer(tokenizer_file=str(built / "tokenizer.json"), **settings)


def _has_no_gpu() -> bool:
    """Whether that is plain without importing PyTorch, which takes seconds. A CUDA build needs NVIDIA's driver."""
    if sys.platform == "linux" and any(each.startswith("nvidia-") for each in requires("torch") or ()):
        try:
            ctypes.CDLL("libcuda.so.1")
        except OSError:
            return True
    return sys.platform == "darwin" or version("torch").endswith("+cpu")


def _device() -> str:
    if _has_no_gpu():
        return "cpu"
    from emoberta_cnn.devices import best_device

    kind = best_device().type
    return f"cuda:{os.environ.get('LOCAL_RANK', 0)}" if kind == "cuda" else kind


def _torch_scorer(stored: StoredModel, name: str) -> Scorer:
    import torch

    from emoberta_cnn.devices import device_fault
    from emoberta_cnn.inference.torch_engine import TorchEngine
    from emoberta_cnn.models.loading import load_model

    if fault := device_fault(name):
        raise InputError(f"cannot use the device {name}: {fault}; use --device cpu")
    device = torch.device(name)
    model, tokenizer = load_model(stored)
    if device.type == "cuda":
        for parameter in model.parameters():  # not the buffers: rotary frequencies need their precision
            parameter.data = parameter.data.half()
    return Scorer(tokenizer, TorchEngine(model.to(device)), LabelScheme.from_config(stored.config))  # type: ignore[arg-type]


def _build(stored: StoredModel, levels: int | None) -> Path:
    """The cache folder with this model's graph and tokenizer, made if it is missing or damaged."""
    from filelock import FileLock

    cache = cache_folder("engines")
    built = cache / _graph_key(stored, levels)
    if not is_intact(built):
        with writing(cache, CACHE_REMEDY, NO_RIGHT + NO_ROOM), FileLock(cache / "building.lock"):
            if not is_intact(built):
                remove_abandoned(cache)
                if built.exists():
                    log.warning("The cached graph in %s is damaged, and is built again.", built)
                    shutil.rmtree(built)
                _export(stored, levels, built)
                graphs = sorted((each.parent for each in cache.glob(f"[!.]*/{GRAPH}")), key=os.path.getmtime)
                for old in graphs[:-KEPT_GRAPHS]:
                    shutil.rmtree(old)
    with suppress(OSError):  # a read-only cache
        os.utime(built, ns=(time.time_ns(),) * 2)  # the file system's own clock is too coarse to order quick loads
    return built


def _export(stored: StoredModel, levels: int | None, built: Path) -> None:
    from emoberta_cnn.inference.onnx_export import export
    from emoberta_cnn.models.loading import load_model

    log.info("Preparing the model for this CPU. This happens once.")
    model, tokenizer = load_model(stored)
    with staged(built) as draft:
        tokenizer.save_pretrained(draft)
        export(model, tokenizer, draft / GRAPH, levels)
        write_manifest(draft)


def _graph_key(stored: StoredModel, levels: int | None) -> str:
    """Changes with the model and with the code that builds its graph."""
    digest = hashlib.sha256(f"{levels} {version('onnxruntime')} {stored.key}".encode())
    for path in GRAPH_SOURCES:
        digest.update(path.read_bytes())
    return digest.hexdigest()[:24]
