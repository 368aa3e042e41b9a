"""Model and data set cards, written from a run's record and a data set's info."""

from typing import Any

import yaml

from emoberta_cnn.data.corpora.credits import CORPORA
from emoberta_cnn.evaluation.contamination import WARNING
from emoberta_cnn.evaluation.titles import TITLES
from emoberta_cnn.models.scheme import LabelScheme
from emoberta_cnn.templates import render


def model_card(config: Any, record: dict[str, Any], repo: str | None = None, slim: bool = False) -> str:
    data = record.get("data", []) + record.get("inherited_data", [])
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
    values["scheme"] = LabelScheme.from_config(config.to_dict())
    return _front(metadata) + render("model_card.md", name=repo or "path/to/this/folder", slim=slim, **values)


def dataset_card(configs: list[dict[str, Any]], metadata: dict[str, Any], name: str | None = None) -> str:
    corpora = [CORPORA[each] for each in sorted({info["corpus"] for info in configs} & CORPORA.keys())]
    about = {"task_categories": ["text-classification"], "tags": ["emoberta-cnn", "emotion", "conversation"]}
    return _front(about | metadata) + render("dataset_card.md", configs=configs, corpora=corpora, name=name)


def _front(metadata: dict[str, Any]) -> str:
    return f"---\n{yaml.safe_dump({key: value for key, value in metadata.items() if value}, sort_keys=False)}---\n\n"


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
