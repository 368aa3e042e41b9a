"""What the toolkit needs to know of an encoder's insides."""

import copy
from collections.abc import Sequence
from typing import Any

import torch
from transformers import AutoModel, AutoTokenizer, logging

from emoberta_cnn.errors import InputError

LORA_TARGETS = ["query", "key", "value", "dense"]


def load_encoder(name: str, revision: str | None = None, config: Any = None) -> tuple[Any, Any]:
    """The encoder and tokenizer of a public or local model. Any head that it has is left behind."""
    verbosity = logging.get_verbosity()
    logging.set_verbosity_error()  # it would warn of the head that is left behind; missing weights are checked below
    try:
        options: dict[str, Any] = {"add_pooling_layer": False, "dtype": torch.float32, "output_loading_info": True}
        encoder, report = AutoModel.from_pretrained(name, revision=revision, config=config, **options)
    finally:
        logging.set_verbosity(verbosity)
    check_complete(name, report)
    return encoder, AutoTokenizer.from_pretrained(name, revision=revision)


def check_complete(name: str, report: dict[str, Any]) -> None:
    if report["missing_keys"]:
        raise InputError(f"{name} lacks weights, such as {min(report['missing_keys'])}")


def keep_layers(encoder: Any, layers: Sequence[int]) -> None:
    """Make the encoder shallower."""
    stack = encoder.encoder
    if not all(0 <= index < len(stack.layer) for index in layers):
        raise InputError(f"layers must be from 0 to {len(stack.layer) - 1} for this backbone")
    stack.layer = torch.nn.ModuleList(copy.copy(stack.layer[index]) for index in layers)
    for index, layer in enumerate(stack.layer):
        layer.attention.self.layer_idx = index
    encoder.config.num_hidden_layers = len(layers)


def set_dropout(encoder: Any, states: float, attention: float) -> None:
    encoder.config.hidden_dropout_prob, encoder.config.attention_probs_dropout_prob = states, attention
    for name, module in encoder.named_modules():
        if isinstance(module, torch.nn.Dropout):
            module.p = attention if name.endswith("self.dropout") else states
