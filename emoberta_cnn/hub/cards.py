"""Model and data set cards, written from a run's record and a data set's info."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml
from huggingface_hub import ModelCard, ModelCardData

from configuration_emoberta_cnn import EmoBertaCnnConfig
from emoberta_cnn.data.corpora.credits import CORPORA
from emoberta_cnn.evaluation.contamination import WARNING
from emoberta_cnn.evaluation.titles import TITLES
from emoberta_cnn.hub.card_edits import Card, read_card
from emoberta_cnn.models.scheme import LabelScheme
from emoberta_cnn.models.store import MODEL_TYPE, SLIM_WEIGHTS, StoredModel, training_data
from emoberta_cnn.templates import render

CARD = "README.md"


def model_card(config: Any, record: dict[str, Any], repo: str | None = None, slim: bool = False) -> Card:
    data = training_data(record)
    scores = record.get("scores", [])
    metadata = {
        "library_name": "transformers",
        "pipeline_tag": "text-classification",
        "language": config.languages,
        "tags": ["emoberta-cnn", "emotion", "conversation"],
        "base_model": config.lineage[:1],
        "model-index": [{"name": "EmoBERTa-CNN", "results": list(map(_result, scores))}] if scores else [],
    }
    recipe = yaml.safe_dump(record["recipe"], sort_keys=False) if "recipe" in record else ""
    values = {"config": config, "data": data, "scores": scores, "recipe": recipe, "warning": WARNING}
    values |= {"inherited": record.get("inherited_data", []), "recipe_name": record.get("recipe_name")}
    values["kept_start"] = record.get("kept_start")
    values["scheme"] = LabelScheme.from_config(config.to_dict())
    return Card.fresh(metadata, render("model_card.md", name=repo or "path/to/this/folder", slim=slim, **values))


def dataset_card(configs: list[dict[str, Any]], metadata: dict[str, Any], name: str | None = None) -> Card:
    corpora = [CORPORA[each] for each in sorted({info["corpus"] for info in configs} & CORPORA.keys())]
    about = {"task_categories": ["text-classification"], "tags": ["emoberta-cnn", "emotion", "conversation"]}
    return Card.fresh(about | metadata, render("dataset_card.md", configs=configs, corpora=corpora, name=name))


def stored_model_card(stored: StoredModel) -> Card:
    """The card that lies with a model, with what its user changed marked."""

    def earlier() -> Iterator[Card]:
        yield Card.parse(str(ModelCard.from_template(ModelCardData())))  # the blank one that PEFT and transformers save
        if stored.config.get("model_type") == MODEL_TYPE and not stored.base:
            config, slim = EmoBertaCnnConfig.from_dict(dict(stored.config)), (stored.folder / SLIM_WEIGHTS).exists()
            yield from (model_card(config, stored.run_record, repo, slim) for repo in (None, stored.name))

    card = read_card(stored.folder / CARD, stored.name, earlier)
    if stored.base:  # PEFT's fields describe the adapter, and can hold its base's local path
        card.parts = {key: part for key, part in card.parts.items() if key not in ("base_model", "tags")}
    return card


def stored_dataset_card(folder: Path, configs: list[dict[str, Any]], repo: str | None = None) -> Card:
    """The card in `folder`, which describes `configs`. Any of them may have been the last to be pushed."""

    def earlier() -> Iterator[Card]:
        for last in configs:
            yield dataset_card([*(each for each in configs if each is not last), last], {}, repo)

    return read_card(folder / CARD, repo or str(folder), earlier)


def _result(scores: dict[str, Any]) -> dict[str, Any]:
    mark = " (contaminated)" if scores["contaminated"] else ""
    return {
        "task": {"type": "text-classification"},
        "dataset": {"name": scores["data"], "type": scores["data"].replace(" ", "-"), "split": scores["split"]},
        "metrics": [
            {"type": name, "name": title + mark, "value": round(scores[name], 4)}
            for name, title in TITLES.items()
            if name in scores
        ],
    }
