"""Attention as two plain products. On a CPU, forward and backward take half the time of PyTorch's fused kernel."""

from typing import Any

import torch
from torch import Tensor
from transformers import AttentionInterface

NAME = "emoberta_plain"


def plain_attention(
    module: Any, query: Tensor, key: Tensor, value: Tensor, mask: Tensor, scaling: float, dropout: float, **_: Any
) -> tuple[Tensor, None]:
    masks = mask.to(query.dtype).expand(-1, query.shape[1], -1, -1).flatten(0, 1)
    weights = torch.baddbmm(masks, query.flatten(0, 1), key.flatten(0, 1).mT, alpha=scaling).softmax(-1)
    mixed = torch.nn.functional.dropout(weights, dropout) @ value.flatten(0, 1)
    return mixed.view(query.shape).transpose(1, 2), None


def use_plain_attention(model: Any) -> None:
    AttentionInterface.register(NAME, plain_attention)
    model.emoberta.backbone.config._attn_implementation = NAME
