"""What the toolkit needs to know of an encoder's insides. No other file names an encoder's modules."""

import copy
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import try_to_load_from_cache
from torch import Tensor, nn
from transformers import AutoConfig, AutoModel, AutoTokenizer, logging

from configuration_emoberta_cnn import BACKBONES
from emoberta_cnn.data.downloads import hub_or_cache
from emoberta_cnn.errors import InputError, UnavailableError
from emoberta_cnn.models.damage import naming_damage


class Family:
    """Where an encoder keeps its parts, and what its attention does before and after mixing the tokens."""

    embeddings = "embeddings"
    layers: str
    attention: str  # within a layer
    state_dropouts: tuple[str, ...]  # fields of the config
    attention_dropout = "attention_dropout"

    def attentions(self, encoder: Any) -> list[Any]:
        return [layer.get_submodule(self.attention) for layer in encoder.get_submodule(self.layers)]

    def project(self, attention: Any, states: Tensor, **inputs: Any) -> tuple[Tensor, Tensor, Tensor]:
        """Queries, keys and values, each (B, L, H). `inputs` is what else the layer gives its attention."""
        raise NotImplementedError

    def finish(self, attention: Any, mixed: Tensor) -> Tensor:
        """What the attention module returns, given the mixed values."""
        return mixed

    def choose_layers(self, config: Any, layers: Sequence[int]) -> None:
        """Make the config describe only these layers."""
        config.num_hidden_layers = len(layers)

    def set_attention_dropout(self, attention: Any, rate: float) -> None:
        attention.dropout.p = rate


class Bert(Family):
    layers, attention = "encoder.layer", "attention.self"
    state_dropouts, attention_dropout = ("hidden_dropout_prob",), "attention_probs_dropout_prob"

    def project(self, attention: Any, states: Tensor, **inputs: Any) -> tuple[Tensor, Tensor, Tensor]:
        return attention.query(states), attention.key(states), attention.value(states)


class DistilBert(Family):
    layers, attention = "transformer.layer", "attention"
    state_dropouts = ("dropout",)

    def project(self, attention: Any, states: Tensor, **inputs: Any) -> tuple[Tensor, Tensor, Tensor]:
        return attention.q_lin(states), attention.k_lin(states), attention.v_lin(states)

    def finish(self, attention: Any, mixed: Tensor) -> Tensor:
        return attention.out_lin(mixed)


class ModernBert(Family):
    layers, attention = "layers", "attn"
    state_dropouts = ("embedding_dropout", "mlp_dropout")

    def project(self, attention: Any, states: Tensor, **inputs: Any) -> tuple[Tensor, Tensor, Tensor]:
        config = attention.config
        cos, sin = (each[:, :, None] for each in inputs["position_embeddings"])  # (B, L, 1, a head's width)

        def rotated(vectors: Tensor) -> Tensor:
            heads = vectors.reshape(*vectors.shape[:2], config.num_attention_heads, attention.head_dim)
            first, second = heads.split([attention.head_dim // 2] * 2, -1)
            return (heads * cos + torch.cat([-second, first], -1) * sin).view_as(vectors)

        query, key, value = attention.Wqkv(states).split([config.hidden_size] * 3, -1)
        return rotated(query), rotated(key), value

    def finish(self, attention: Any, mixed: Tensor) -> Tensor:
        return attention.Wo(mixed)

    def choose_layers(self, config: Any, layers: Sequence[int]) -> None:
        if layers[0] != 0 or 0 in layers[1:]:
            raise InputError("ModernBERT's layer 0 is built unlike the others, so layers must have it first, and once")
        super().choose_layers(config, layers)
        config.layer_types = [config.layer_types[index] for index in layers]

    def set_attention_dropout(self, attention: Any, rate: float) -> None:
        attention.attention_dropout, attention.out_drop = rate, nn.Dropout(rate)


FAMILIES = {"bert": Bert(), "distilbert": DistilBert(), "modernbert": ModernBert()}


def family_of(encoder: Any) -> Family:
    return FAMILIES[BACKBONES[encoder.config.model_type].family]


@contextmanager
def opening(name: str, revision: str | None = None) -> Iterator[str]:
    """Gives what `from_pretrained` should open for a public or local model, and turns its faults into one line.

    Without the Hub that is the cache's own folder: even with `local_files_only`, `AutoModel` would go on asking.
    """
    local = Path(name).is_dir()
    cached = None if local else try_to_load_from_cache(name, "config.json", revision=revision)
    folder = Path(name) if local else Path(cached).parent if isinstance(cached, str) else None
    with nullcontext(False) if local else hub_or_cache(name, "config.json", revision) as offline, naming_damage(folder):
        if offline and not folder:
            raise FileNotFoundError(name)
        yield str(folder) if offline else name


@contextmanager
def quiet_loading() -> Iterator[None]:
    """Without the warning about a checkpoint's head that is left behind."""
    verbosity = logging.get_verbosity()
    logging.set_verbosity_error()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)


def load_encoder(name: str, revision: str | None = None, config: Any = None) -> tuple[Any, Any]:
    """The encoder and tokenizer of a public or local model. Any head that it has is left behind."""
    with opening(name, revision) as source:
        config = config or AutoConfig.from_pretrained(source, revision=revision)
        options = {"dtype": torch.float32, "output_loading_info": True, **BACKBONES[config.model_type].options}
        with quiet_loading():  # missing weights are checked below
            encoder, report = AutoModel.from_pretrained(source, revision=revision, config=config, **options)
        tokenizer = AutoTokenizer.from_pretrained(source, revision=revision)
    check_complete(name, report)
    if len(tokenizer) <= len(tokenizer.all_special_ids):  # without its files, transformers makes an empty one
        raise UnavailableError(f"{name} lacks its tokenizer's files; copy them in, or run once with a connection")
    return encoder, tokenizer


def check_complete(name: str, report: dict[str, Any]) -> None:
    if report["missing_keys"]:
        raise InputError(f"{name} lacks weights, such as {min(report['missing_keys'])}")


def keep_layers(encoder: Any, layers: Sequence[int]) -> None:
    """Make the encoder shallower."""
    family, config = family_of(encoder), encoder.config
    stack = encoder.get_submodule(family.layers)
    if not all(0 <= index < len(stack) for index in layers):
        raise InputError(f"layers must be from 0 to {len(stack) - 1} for this backbone")
    family.choose_layers(config, layers)
    # A layer that is named twice gets weights of its own, but all go on sharing the config.
    kept = (copy.deepcopy(stack[index], {id(config): config}) for index in layers)
    encoder.set_submodule(family.layers, nn.ModuleList(kept))
    for index, attention in enumerate(family.attentions(encoder)):
        attention.layer_idx = index


def set_dropout(encoder: Any, states: float, attention: float) -> None:
    family = family_of(encoder)
    encoder.config.update(dict.fromkeys(family.state_dropouts, states) | {family.attention_dropout: attention})
    for module in encoder.modules():
        if isinstance(module, nn.Dropout):
            module.p = states
    for module in family.attentions(encoder):
        family.set_attention_dropout(module, attention)


def freeze_layers(encoder: Any, count: int) -> None:
    """With the embeddings frozen too, the backward pass stops above these layers."""
    stack = encoder.get_submodule(family_of(encoder).layers)
    if not 0 <= count <= len(stack):
        raise InputError(f"frozen_layers must be from 0 to {len(stack)} for this backbone")
    stack[:count].requires_grad_(False)


def train_embeddings(encoder: Any, wanted: bool) -> None:
    encoder.get_submodule(family_of(encoder).embeddings).requires_grad_(wanted)
