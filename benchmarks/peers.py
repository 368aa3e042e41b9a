"""What people run in place of this project. Heads are untrained, since speed does not depend on the weights' values."""

import os
import tempfile
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

import torch
import transformers

type Chats = list[list[dict[str, str]]]
type Run = Callable[[Chats], object]
DISTILLED, BASE = "distilbert/distilroberta-base", "FacebookAI/roberta-base"
MINI, MULTILINGUAL = (
    f"sentence-transformers/{name}" for name in ("all-MiniLM-L6-v2", "paraphrase-multilingual-MiniLM-L12-v2")
)
WINDOW_TOKENS, TURN_TOKENS = 128, 512


def placed(model: Any, device: str) -> Any:
    """In fp32 on a CPU, and fp16 on a GPU."""
    return model.to(device, torch.float32 if device == "cpu" else torch.float16)


@cache
def classifier(name: str, device: str = "cpu", attention: str = "sdpa") -> tuple[Any, Any]:
    kind = transformers.AutoModelForSequenceClassification
    model = placed(kind.from_pretrained(name, num_labels=7, attn_implementation=attention), device)
    return model, transformers.AutoTokenizer.from_pretrained(name, truncation_side="left")


def texts(chats: Chats) -> list[str]:
    return [turn["text"] for chat in chats for turn in chat]


def windows(chats: Chats) -> list[str]:
    """Each turn after its past. Twenty-five turns more than fill a window, so the peer is spared tokenising more."""
    found = []
    for chat in chats:
        lines = [f"{turn['speaker'].upper()}: {turn['text']}" for turn in chat]
        found += [f"{' '.join(lines[max(0, place - 25) : place])}</s></s>{line}" for place, line in enumerate(lines)]
    return found


def by_length(tokenizer: Any, inputs: list[str], size: int, tensors: str, limit: int = TURN_TOKENS) -> list[dict]:
    encoded = tokenizer(inputs, max_length=limit, truncation=True)["input_ids"]
    encoded.sort(key=len)
    groups = (encoded[first : first + size] for first in range(0, len(encoded), size))
    return [dict(tokenizer.pad({"input_ids": group}, return_tensors=tensors)) for group in groups]


def stock(name: str, size: int, device: str = "cpu") -> Run:
    """The stock pipeline, without context."""
    model, tokenizer = classifier(name, device)
    pipeline = transformers.pipeline("text-classification", model, tokenizer=tokenizer, device=device)
    return lambda chats: pipeline(texts(chats), batch_size=size)


def window(size: int, device: str = "cpu") -> Run:
    """EmoBERTa's method on RoBERTa-base."""
    model, tokenizer = classifier(BASE, device)

    @torch.inference_mode()
    def run(chats: Chats) -> object:
        batches = by_length(tokenizer, windows(chats), size, "pt", WINDOW_TOKENS)
        return [model(**transformers.BatchEncoding(batch).to(device)).logits.cpu() for batch in batches]

    return run


def tuned(name: str, size: int) -> Run:
    """ONNX Runtime with fused layers and dynamic int8, without context."""
    session, tokenizer = quantised(name), classifier(name)[1]
    return lambda chats: [session.run(None, batch) for batch in by_length(tokenizer, texts(chats), size, "np")]


@cache
def quantised(name: str) -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    from onnxruntime import InferenceSession, quantization
    from onnxruntime.transformers import optimizer

    model, tokenizer = classifier(name, attention="eager")
    (sample,) = by_length(tokenizer, ["No.", "Two lengths, so that the mask is traced."], 2, "pt")
    with tempfile.TemporaryDirectory() as scratch:
        plain, fused, small = (str(Path(scratch, f"{stage}.onnx")) for stage in ("plain", "fused", "small"))
        axes = dict.fromkeys(sample, {0: "rows", 1: "tokens"})  # noqa: RUF024
        torch.onnx.export(model, tuple(sample.values()), plain, input_names=[*sample], dynamic_axes=axes, dynamo=False)
        shape = model.config.num_attention_heads, model.config.hidden_size
        optimizer.optimize_model(plain, "bert", *shape).save_model_to_file(fused)
        quantization.quantize_dynamic(fused, small, extra_options={"DefaultTensorType": 1})
        return InferenceSession(small)


PEERS = {  # with their batch sizes
    "stock": (partial(stock, DISTILLED), 32),
    "stock_base": (partial(stock, BASE), 32),
    "window": (window, 16),
    "tuned": (partial(tuned, DISTILLED), 32),
    "tuned_base": (partial(tuned, BASE), 32),
    "tuned_mini": (partial(tuned, MINI), 32),
    "tuned_multilingual": (partial(tuned, MULTILINGUAL), 32),
}
