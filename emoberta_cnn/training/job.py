"""What each way of training is given, and what it hands back."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from datasets import Dataset
from transformers import TrainingArguments, set_seed

from emoberta_cnn.data import limits
from emoberta_cnn.data.labels import normal_label
from emoberta_cnn.data.splits import Data
from emoberta_cnn.data.table import is_multi_label, label_names
from emoberta_cnn.errors import InputError, log
from emoberta_cnn.evaluation.answers import Answers, MultiLabelAnswers
from emoberta_cnn.evaluation.matching import collect_answers, shares_labels
from emoberta_cnn.inference.scoring import Scorer, Scores
from emoberta_cnn.inference.torch_engine import TorchEngine
from emoberta_cnn.models.loading import Loaded, load_model, new_model
from emoberta_cnn.models.scheme import MULTI_LABEL, LabelScheme
from emoberta_cnn.models.store import StoredModel
from emoberta_cnn.training.calibration import Offsets, adjusted, fold_in, with_trouble
from emoberta_cnn.training.mixture import Part, job_languages
from emoberta_cnn.training.recipe import Recipe


@dataclass
class Job:
    """A recipe, with the data and the models that it names."""

    recipe: Recipe
    arguments: TrainingArguments
    parts: list[Part]
    upset_data: Data | None
    backbone: StoredModel | str
    teacher: StoredModel | None
    tune: str
    seed: int  # of the data's order and splits

    @cached_property
    def labels(self) -> list[str]:
        labels = sorted({label for part in self.parts for label in label_names(part.train)})
        if not 2 <= len(labels) <= limits.LABELS:
            raise InputError(f"training needs 2 to {limits.LABELS} labels and found {len(labels)}; see --label-column")
        return labels

    def open_start(self) -> Scorer | None:
        """The model of ours that training starts from, if it does."""
        if not isinstance(self.backbone, StoredModel):
            return None
        model, tokenizer = load_model(self.backbone)
        return torch_scorer(model.to(self.arguments.device), tokenizer)  # type: ignore[arg-type]

    def new_model(self, start: Any) -> Loaded:
        """The model to train. It takes over the encoder of `start`, so score that first."""
        recipe = self.recipe
        problem_type = MULTI_LABEL if any(is_multi_label(part.train) for part in self.parts) else None
        if problem_type and recipe.match_dev_shares:
            raise InputError("--match-dev-shares needs one label a turn; with several, each label has a threshold")
        set_seed(self.arguments.seed)
        loaded = start and (start.engine.model.cpu(), start.tokenizer)
        settings = {"problem_type": problem_type, **recipe.model_settings}
        model, tokenizer = new_model(self.backbone, self.labels, loaded, **settings)
        scheme = LabelScheme.from_config(model.config.to_dict()).with_negative(recipe.negative or ())
        model.config.negative_labels = scheme.negative
        model.config.languages = list(dict.fromkeys([*model.config.languages, *job_languages(self.parts)]))
        log.info("%s", scheme.describe())
        if start and knows_labels(start.scheme, scheme):
            lost = [label for label in start.labels if normal_label(label) not in self.labels]
            if lost:
                log.warning("No turn is labelled %s, so the new model will not give that.", " or ".join(lost))
        return model, tokenizer


@dataclass
class HeldOut:
    """Answers on turns that were not trained on: the new model's, and the starting model's if it can be compared."""

    data: Data
    split: str
    answers: Answers
    start: Answers | None


@dataclass
class Trained:
    """A model before calibration."""

    scorer: Scorer
    held_out: list[HeldOut]
    totals: np.ndarray  # how much each label was trained on
    seconds: float
    correction: float | None = None  # the power of the true shares that the last layer was shifted to
    kept_start: bool = False
    history: list[dict[str, float]] = field(default_factory=list)

    @property
    def model(self) -> Any:
        return self.scorer.engine.model  # type: ignore[attr-defined]

    @property
    def answers(self) -> list[Answers]:
        return [own.answers for own in self.held_out]

    def adjust(self, temperature: float, offsets: Offsets) -> None:
        """Change the last layer, and the answers to what it then gives."""
        fold_in(self.model.classifier, self.scorer.labels, temperature, offsets)
        for own in self.held_out:
            own.answers = with_trouble(adjusted(own.answers, temperature, offsets), self.scorer.scheme)


def torch_scorer(model: Any, tokenizer: Any) -> Scorer:
    return Scorer(tokenizer, TorchEngine(model.eval()), LabelScheme.from_config(model.config.to_dict()))


def start_answers(start: Scorer | Scores | None, table: Dataset, data: Data) -> Answers | None:
    if start is None or not shares_labels(start.labels, table, {}):
        return None
    return collect_answers(start, table, data.corpus, {})


def knows_labels(start: LabelScheme, new: LabelScheme) -> bool:
    """Whether the starting model already does the new one's task."""
    same_kind = bool(start.label_thresholds) == bool(new.label_thresholds)
    return same_kind and set(new.labels) <= set(map(normal_label, start.labels))


def merits(answers: list[Answers]) -> np.ndarray:
    """Mean weighted and macro F1. With several labels a turn F1 awaits the thresholds, so the loss stands in."""
    if isinstance(answers[0], MultiLabelAnswers):
        return np.array([-np.mean([own.total_loss() / len(own.rows) for own in answers])])
    scores = [own.overall(np.ones(len(own.rows))) for own in answers]
    return np.mean([[own["weighted_f1"], own["macro_f1"]] for own in scores], 0)


def is_worse(held_out: list[HeldOut]) -> bool:
    """Than the starting model, by any measure."""
    pairs = [(own.answers, own.start) for own in held_out if own.start]
    return bool(pairs and (merits([new for new, _ in pairs]) < merits([old for _, old in pairs])).any())
