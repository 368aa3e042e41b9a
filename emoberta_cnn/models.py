"""From a MODEL name to a model and its tokenizer, and back to a folder."""

import copy
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModel, AutoTokenizer, PreTrainedConfig, logging

from configuration_emoberta_cnn import EmoBertaCnnConfig, check_backbone
from emoberta_cnn import slim
from emoberta_cnn.data.labels import normal_label
from emoberta_cnn.errors import InputError
from emoberta_cnn.locate import BUNDLED, SLIM_WEIGHTS, is_hub_id, locate
from modeling_emoberta_cnn import EmoBertaCnnForSequenceClassification as Classifier
from tokenization_emoberta_cnn import EmoBertaCnnTokenizer

Loaded = tuple[Classifier, EmoBertaCnnTokenizer]
INHERITED = ("head", "kernel_sizes", "num_filters", "pooling", "dense_size", "layout", "speakers", "chunk_tokens")


def load_model(name: str | Path) -> Loaded:
    """An ordinary fp32 model. The installed classes run it, so no code from the checkpoint is executed."""
    folder = locate(name)
    if (folder / SLIM_WEIGHTS).exists():
        config = EmoBertaCnnConfig.from_pretrained(folder)
        encoder, vocabulary = load_encoder(*slim.base(folder), config.backbone_config)
        model = Classifier(config, encoder)
        slim.apply(model, folder)
        return model.eval(), EmoBertaCnnTokenizer.from_backbone(vocabulary, config)
    model, report = Classifier.from_pretrained(folder, dtype=torch.float32, output_loading_info=True)  # type: ignore[misc]
    _check_complete(name, report)  # type: ignore[has-type]
    return model, EmoBertaCnnTokenizer.from_pretrained(folder)


def load_encoder(name: str, revision: str | None = None, config: Any = None) -> tuple[Any, Any]:
    """The encoder and tokenizer of a RoBERTa or BERT model. Any head that it has is left behind."""
    verbosity = logging.get_verbosity()
    logging.set_verbosity_error()  # it would warn of the head that is left behind; missing weights are checked below
    try:
        options: dict[str, Any] = {"add_pooling_layer": False, "dtype": torch.float32, "output_loading_info": True}
        encoder, report = AutoModel.from_pretrained(name, revision=revision, config=config, **options)
    finally:
        logging.set_verbosity(verbosity)
    _check_complete(name, report)
    return encoder, AutoTokenizer.from_pretrained(name, revision=revision)


def new_model(backbone: str, labels: Sequence[str], **settings: Any) -> Loaded:
    """A model to train. From one of ours it also takes the head and settings, and the rows of same-named labels."""
    parent = None
    if is_ours(backbone):
        parent, vocabulary = load_model(backbone)
        encoder, lineage = parent.emoberta.backbone, parent.config.lineage
        settings = {name: getattr(parent.config, name) for name in INHERITED} | settings
    else:
        check_backbone(_model_type(backbone))
        encoder, vocabulary = load_encoder(backbone)
        lineage = []
    encoder.config.name_or_path = ""
    config = EmoBertaCnnConfig(
        encoder.config,
        id2label=dict(enumerate(labels)),
        label2id={label: index for index, label in enumerate(labels)},
        cls_token_id=vocabulary.cls_token_id,
        sep_token_id=vocabulary.sep_token_id,
        pad_token_id=vocabulary.pad_token_id,
        lineage=lineage + public_name(backbone),
        **settings,
    )
    model = Classifier(config, encoder)
    if parent is not None:
        _inherit_head(model, parent)
    return model, EmoBertaCnnTokenizer.from_backbone(vocabulary, config)


def is_ours(name: str) -> bool:
    return name in BUNDLED or _model_type(name) == EmoBertaCnnConfig.model_type


def keep_layers(model: Classifier, layers: Sequence[int]) -> None:
    """Make the encoder shallower."""
    stack: Any = model.emoberta.backbone.encoder
    if not all(0 <= index < len(stack.layer) for index in layers):
        raise InputError(f"layers must be from 0 to {len(stack.layer) - 1} for this backbone")
    stack.layer = torch.nn.ModuleList(copy.copy(stack.layer[index]) for index in layers)
    for index, layer in enumerate(stack.layer):
        layer.attention.self.layer_idx = index
    model.config.backbone_config.num_hidden_layers = len(layers)


def public_name(backbone: str) -> list[str]:
    """What a card may call a backbone: never a local path, but a copy of EmoBERTa is known by its folder's name."""
    if backbone in BUNDLED:
        return []
    if not Path(backbone).exists():
        return [backbone]
    return [f"tae898/{name}" for name in re.findall(r"emoberta-(?:base|large)\b", backbone.lower())[:1]]


def _model_type(name: str) -> str:
    if not Path(name).is_dir() and "/" in name and not is_hub_id(name):
        raise InputError(f"no model folder at {name}")
    settings, _ = PreTrainedConfig.get_config_dict(name)
    if "model_type" not in settings:
        raise InputError(f"{name} is not a transformers model: it has no config.json with a model_type")
    return settings["model_type"]


def _check_complete(name: str | Path, report: dict[str, Any]) -> None:
    if report["missing_keys"]:
        raise InputError(f"{name} lacks weights, such as {min(report['missing_keys'])}")


@torch.no_grad()
def _inherit_head(model: Classifier, parent: Classifier) -> None:
    ours, theirs = (each.emoberta.head.state_dict() for each in (model, parent))
    if {name: each.shape for name, each in ours.items()} != {name: each.shape for name, each in theirs.items()}:
        return
    model.emoberta.head.load_state_dict(theirs)
    known = {normal_label(label): index for index, label in parent.config.id2label.items()}
    for index, label in model.config.id2label.items():
        if label in known:
            model.classifier.weight[index] = parent.classifier.weight[known[label]]
            model.classifier.bias[index] = parent.classifier.bias[known[label]]
