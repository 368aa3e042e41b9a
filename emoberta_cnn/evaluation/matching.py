"""Runs a model on a labelled table, and matches its labels to the table's."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

import numpy as np
from datasets import Dataset

from emoberta_cnn.data.corpora.credits import Corpus
from emoberta_cnn.data.labels import NEGATIVE, normal_label
from emoberta_cnn.data.table import column, is_multi_label, label_names, labelled_rows, map_labels, turn_weights, turns
from emoberta_cnn.errors import InputError
from emoberta_cnn.evaluation.answers import Answers, MultiLabelAnswers
from emoberta_cnn.evaluation.detection import Detection
from emoberta_cnn.inference.scoring import Scorer, Scores


def collect_answers(
    scorer: Scorer | Scores,
    table: Dataset,
    corpus: Corpus | None = None,
    label_map: Mapping[str, str | None] | None = None,
    negative: Collection[str] = (),
    progress: bool = False,
) -> Answers:
    """Labels match by name, once `label_map` has renamed the data's and the model's alike.

    The model's labels that then share a name add their probabilities. `negative` names the data's negative labels.
    In place of a model, `scorer` may be its scores for the table.
    """
    own = [normal_label(label) or "" for label in scorer.labels]
    counted = [label in scorer.scheme.negative for label in scorer.labels]
    if label_map is None:
        label_map = _default_map(dict(zip(own, counted, strict=True)), label_names(table), corpus, negative)
    given, mapped = [label_map.get(label) or label for label in own], map_labels(table, label_map)
    truth, present = column(mapped, "label"), label_names(mapped)
    rows = np.array(labelled_rows(mapped), int)
    if not len(rows):
        raise InputError("no turn has a label; name the column with --label-column")
    if set(given).isdisjoint(present):
        raise InputError(
            f"the data's labels ({', '.join(present[:12])}) are not the model's ({', '.join(own[:12])}); "
            "match them with --label-map OLD=NEW, name the unhappy ones with --negative, or give --label-column"
        )
    labels = sorted({*given, *present})
    index = {label: number for number, label in enumerate(labels)}
    wanted = turns(mapped, labelled_only=True)
    scores = scorer if isinstance(scorer, Scores) else scorer.score(wanted, len(table), progress=progress)
    if not scores.scored[rows].all():
        raise InputError("some turns got no label, so there is no score; --language en scores them all as English")
    probabilities = scores.probabilities[rows]
    if negative:
        unhappy = {label_map.get(label) or label for label in negative}
    else:  # a name that the model has is negative if all that the model means by it is
        unhappy = {*NEGATIVE, *given} - {name for name, counts in zip(given, counted, strict=True) if not counts}
    several, weights = is_multi_label(mapped), list(turn_weights(mapped))
    true = [weights[row].keys() if several else {truth[row]} for row in rows]
    is_unhappy = np.array([not unhappy.isdisjoint(names) for names in true])
    folding = np.eye(len(labels))[[index[label] for label in given]]  # from the model's labels to `labels`
    shared: dict[str, Any] = {
        "labels": labels,
        "missing": [label for label in present if label not in given],
        "label_map": label_map,
        "rows": rows,
        "conversations": np.unique(np.array(column(table, "conversation"), object)[rows], return_inverse=True)[1],
        "probabilities": (probabilities @ folding).clip(max=1),
        "background": index.get(corpus.background or "") if corpus else None,
        "upset": Detection(scores.trouble[rows], is_unhappy, scores.thresholds[rows]),
    }
    fitted = scorer.scheme.label_thresholds
    if not (several or fitted):
        return Answers(references=np.array([index[truth[row]] for row in rows]), **shared)
    references = np.array([[label in names for label in labels] for names in true])
    thresholds = (np.array(fitted)[:, None] * folding).max(0) if fitted else None
    return MultiLabelAnswers(references=references, thresholds=thresholds, **shared)


def shares_labels(labels: Iterable[str], table: Dataset, label_map: Mapping[str, str | None]) -> bool:
    """Whether a model has enough of the table's labels, once both are renamed, for a score to mean something."""
    given = {label_map.get(own) or own for own in (normal_label(label) or "" for label in labels)}
    return len(given.intersection(label_map.get(label, label) for label in label_names(table))) >= 2


def _default_map(
    own: Mapping[str, bool], present: list[str], corpus: Corpus | None, negative: Collection[str]
) -> Mapping[str, str]:
    """A known corpus needs no mapping from the user. Other data that shares no label is scored on two classes.

    `own` holds the model's labels, and whether each is negative.
    """
    if own.keys() >= set(present):
        return {}
    if corpus and corpus.label_map:
        return corpus.label_map
    theirs = {label: label in (negative or NEGATIVE) for label in present}
    if own.keys().isdisjoint(theirs) and any(theirs.values()) and any(own.values()):
        return {label: "negative" if counts else "other" for label, counts in (theirs | dict(own)).items()}
    return {}
