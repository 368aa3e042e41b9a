"""What a run starts from and what it trains, where the recipe leaves that open."""

import re
from dataclasses import fields

from emoberta_cnn.data.languages import ENGLISH, turn_languages
from emoberta_cnn.data.table import labelled_rows, turns, without_copies
from emoberta_cnn.errors import InputError
from emoberta_cnn.models.loading import resolve_backbone
from emoberta_cnn.models.store import MULTILINGUAL, StoredModel
from emoberta_cnn.training.mixture import Part
from emoberta_cnn.training.recipe import ENCODER, LAST_LAYER, Recipe

LITTLE_DATA = 3000  # labelled turns
FOREIGN_SHARE = 0.1  # of the turns, above which an English model will not do
ENCODER_OPTIONS = frozenset(
    {"layers", "encoder_dropout", "attention_dropout", "lora_rank", "frozen_layers", "train_embeddings", "roughen"}
    | {"head_learning_rate", "class_weights", "teacher", "row_tokens", "patience"}
)
GENERAL_ARGUMENT = re.compile("output_dir|seed|use_cpu|hub|disable_tqdm|report_to|log_level")  # of Trainer's


def plan(recipe: Recipe, parts: list[Part], on_cpu: bool) -> tuple[StoredModel | str, str]:
    """The backbone, and `LAST_LAYER` or `ENCODER`."""
    backbone = resolve_backbone(recipe.backbone) if recipe.backbone else None
    obstacle = _needs_encoder(recipe, parts) or ("a plain encoder as backbone" if isinstance(backbone, str) else None)
    if recipe.tune == LAST_LAYER and obstacle:
        raise InputError(f"--tune {LAST_LAYER} does not go with {obstacle}, which is for training the encoder")
    tune = recipe.tune
    if tune == "auto":
        labelled = sum(len(labelled_rows(without_copies(part.train))) for part in parts)
        tune = ENCODER if obstacle or labelled > LITTLE_DATA else LAST_LAYER
    english = "fast" if on_cpu and tune == ENCODER else "default"
    return backbone or resolve_backbone(english if _is_english(parts) else MULTILINGUAL), tune


def _needs_encoder(recipe: Recipe, parts: list[Part]) -> str | None:
    """A setting that was given and would have no effect on the last layer alone."""
    changed = [
        own.name for own in fields(recipe) if own.name in ENCODER_OPTIONS and vars(recipe)[own.name] != own.default
    ]
    changed += [*recipe.model_settings, *(name for name in recipe.arguments if not GENERAL_ARGUMENT.search(name))]
    if any((part.entry.repeat, part.entry.chain, part.entry.paste) != (1, 0, 0) for part in parts):
        changed.append("a source's repeat, chain or paste")
    return changed[0] if changed else None


def _is_english(parts: list[Part]) -> bool:
    foreign = [language != ENGLISH for part in parts for _, language in turn_languages(turns(part.train))]
    return sum(foreign) <= FOREIGN_SHARE * len(foreign)
