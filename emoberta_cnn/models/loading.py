"""Models to run, and models to train."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from transformers import PreTrainedConfig

from configuration_emoberta_cnn import EmoBertaCnnConfig, check_backbone
from emoberta_cnn.data.labels import normal_label
from emoberta_cnn.errors import InputError, UnavailableError
from emoberta_cnn.files import is_hub_id
from emoberta_cnn.models import slim
from emoberta_cnn.models.adapters import merge_adapter
from emoberta_cnn.models.damage import naming_damage
from emoberta_cnn.models.encoders import check_complete, load_encoder, opening
from emoberta_cnn.models.scheme import LabelScheme
from emoberta_cnn.models.store import ADAPTER_CONFIG, BUNDLED, MODEL_TYPE, SLIM_WEIGHTS, ModelName, StoredModel, resolve
from modeling_emoberta_cnn import EmoBertaCnnForSequenceClassification as Classifier
from tokenization_emoberta_cnn import EmoBertaCnnTokenizer

type Loaded = tuple[Classifier, EmoBertaCnnTokenizer]


def load_model(name: ModelName) -> Loaded:
    """An ordinary fp32 model. The installed classes run it, so no code from the checkpoint is executed."""
    stored = resolve(name)
    with naming_damage(stored.folder):
        return _load(stored)


def _load(stored: StoredModel) -> Loaded:
    folder = stored.folder
    if stored.base:
        base, vocabulary = load_model(stored.base)
        model = merge_adapter(base, stored)
        return model, EmoBertaCnnTokenizer.from_backbone(vocabulary, model.config)
    if (folder / SLIM_WEIGHTS).exists():
        config = EmoBertaCnnConfig.from_pretrained(folder)
        encoder, vocabulary = load_encoder(*slim.base(folder), config.backbone_config)
        model = Classifier(config, encoder)
        slim.apply(model, folder)
        return model.eval(), EmoBertaCnnTokenizer.from_backbone(vocabulary, config)
    if not (folder / "tokenizer.json").is_file():
        raise UnavailableError(f"{folder} has no tokenizer.json; save or copy the model's tokenizer there too")
    model, report = Classifier.from_pretrained(folder, dtype=torch.float32, output_loading_info=True)  # type: ignore[misc]
    check_complete(stored.name, report)  # type: ignore[has-type]
    return model, EmoBertaCnnTokenizer.from_pretrained(folder)


def resolve_backbone(name: str) -> StoredModel | str:
    """One of our models, or else the name of an encoder of a family that we can use."""
    if name not in BUNDLED and (model_type := _model_type(name)) != MODEL_TYPE:
        check_backbone(model_type)
        return name
    return resolve(name)


def new_model(
    backbone: StoredModel | str, labels: Sequence[str], loaded: Loaded | None = None, **settings: Any
) -> Loaded:
    """A model to train. From one of ours it also takes the head, the settings and what it knows of shared labels.

    `loaded` is that model, if it is open already. The new one takes over its encoder.
    """
    backbone = resolve_backbone(backbone) if isinstance(backbone, str) else backbone
    parent = None
    if isinstance(backbone, StoredModel):
        parent, vocabulary = loaded or load_model(backbone)
        encoder, lineage = parent.emoberta.backbone, parent.config.lineage + _hub_name(backbone.name)
        inherited = parent.config.settings
        if settings.get("layout", "window") != "window":
            del inherited["future_turns"]
    else:
        encoder, vocabulary = load_encoder(backbone)
        lineage, inherited = _hub_name(backbone) or _emoberta_name(backbone, encoder), {"whole_turns": True}
    encoder.config.name_or_path = ""
    config = EmoBertaCnnConfig(
        encoder.config,
        id2label=dict(enumerate(labels)),
        label2id={label: index for index, label in enumerate(labels)},
        cls_token_id=vocabulary.cls_token_id,
        sep_token_id=vocabulary.sep_token_id,
        pad_token_id=vocabulary.pad_token_id,
        mask_token_id=vocabulary.mask_token_id,
        languages=parent.config.languages if parent else (),
        lineage=lineage,
        **inherited | settings,
    )
    same_labels = parent is not None and sorted(parent.config.labels) == sorted(labels)
    config.negative_labels = LabelScheme.from_config(
        (parent.config if parent and same_labels else config).to_dict()
    ).negative
    model = Classifier(config, encoder)
    if parent is not None:
        _inherit_head(model, parent)
    return model, EmoBertaCnnTokenizer.from_backbone(vocabulary, config)


def _hub_name(name: str) -> list[str]:
    """What a card may call an ancestor: never a local path."""
    return [] if name in BUNDLED or Path(name).exists() else [name]


def _emoberta_name(folder: str, encoder: Any) -> list[str]:
    """A local copy of a public EmoBERTa checkpoint is known by its folder's name and its head for seven labels."""
    match = re.search(r"emoberta-(?:base|large)\b", folder.lower())
    return [f"tae898/{match[0]}"] if match and encoder.config.num_labels == 7 else []


def _model_type(name: str) -> str:
    if Path(name, ADAPTER_CONFIG).is_file():
        return MODEL_TYPE  # `resolve` checks its base
    if not Path(name).is_dir() and "/" in name and not is_hub_id(name):
        raise InputError(f"no model folder at {name}")
    with opening(name) as source:
        settings, _ = PreTrainedConfig.get_config_dict(source)
    if "model_type" not in settings:
        raise InputError(f"{name} is not a transformers model: it has no config.json with a model_type")
    return settings["model_type"]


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
