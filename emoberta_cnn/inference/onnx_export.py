"""Traces the PyTorch model to one ONNX graph that serves batches and live chats alike."""

import warnings
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from emoberta_cnn.inference.onnx_ops import FusedAttention, Past
from emoberta_cnn.inference.quantisation import quantise
from emoberta_cnn.models.encoders import family_of
from tokenization_emoberta_cnn import EmoBertaCnnTokenizer


class Graph(nn.Module):
    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model
        encoder = model.emoberta.backbone
        family, heads = family_of(encoder), encoder.config.num_attention_heads
        self.fused = [FusedAttention(family, own, heads, layer) for layer, own in enumerate(family.attentions(encoder))]
        for layer, fused in zip(encoder.get_submodule(family.layers), self.fused, strict=True):
            layer.set_submodule(family.attention, fused)

    def forward(self, input_ids: Tensor, *tensors: Tensor) -> tuple[Tensor, ...]:
        past = Past(tensors)
        for fused in self.fused:
            fused.past = past
        output = self.model(input_ids, cache=past, output_turns=True)
        return output.turn_logits, output.token_logits, *past.tensors


@torch.no_grad()
def export(model: Any, tokenizer: EmoBertaCnnTokenizer, path: Path, levels: int | None) -> None:
    """Write the graph, in int8 if `levels` gives the weights' range. This uses up `model`."""
    if levels:
        quantise(model, tokenizer, levels)
    config = model.config.backbone_config
    width = config.hidden_size // config.num_attention_heads
    past = [torch.zeros(2, config.num_attention_heads, 3, width) for _ in range(2 * config.num_hidden_layers)]
    ids = tokenizer([["One.", "Two."]] * 2, return_tensors="pt")["input_ids"]
    pasts, presents = ([f"{kind}{number}" for number in range(len(past))] for kind in ("past", "present"))
    axes = {"input_ids": {0: "rows", 1: "tokens"}} | {name: {0: "rows", 2: "past"} for name in pasts}
    axes |= {"turn_logits": {0: "rows", 1: "turns"}, "token_logits": {0: "rows", 1: "tokens"}}
    axes |= {name: {0: "rows", 2: "present"} for name in presents}
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            Graph(model).requires_grad_(False).eval(),
            (ids, *past),
            str(path),
            input_names=["input_ids", *pasts],
            output_names=["turn_logits", "token_logits", *presents],
            dynamic_axes=axes,
            opset_version=20,
            custom_opsets={"com.microsoft": 1},
            dynamo=False,  # several times quicker, and a user waits for it
        )
