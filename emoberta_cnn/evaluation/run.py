"""Scores a model on labelled data."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from emoberta_cnn.data.labels import normal_label
from emoberta_cnn.data.loading import load_data
from emoberta_cnn.data.options import ReadOptions
from emoberta_cnn.data.table import label_names
from emoberta_cnn.errors import InputError, log
from emoberta_cnn.evaluation.answers import Answers
from emoberta_cnn.evaluation.comparison import distinct_names
from emoberta_cnn.evaluation.contamination import is_contaminated
from emoberta_cnn.evaluation.intervals import interval, resample
from emoberta_cnn.evaluation.matching import collect_answers
from emoberta_cnn.evaluation.report import check_outputs, write_report
from emoberta_cnn.evaluation.titles import TITLES
from emoberta_cnn.inference.routing import open_routed
from emoberta_cnn.models.store import resolve


def evaluate(
    data: Any,
    model: str | Path = "default",
    *,
    split: str | None = None,
    output_dir: str | Path | None = None,
    label_map: Mapping[str, str | None] | None = None,
    negative: Sequence[str] = (),
    compare: str | Path | None = None,
    engine: str = "auto",
    device: str | None = None,
    language: str | None = None,
    revision: str | None = None,
    token: str | None = None,
    **reading: Any,
) -> dict[str, Any]:
    """What `metrics.json` holds.

    `label_map` renames labels, the data's and the model's alike. `negative` names the data's labels that `upset`
    should find. `revision` is that of `model`, and `token` opens a private Hub model.
    """
    if output_dir:
        check_outputs(Path(output_dir), data)
    source = load_data(data, ReadOptions(**reading))
    split = source.choose(split, "test")
    mapping = {normal_label(old) or "": normal_label(new) for old, new in (label_map or {}).items()}
    table, unhappy = source.table(split), {normal_label(label) or "" for label in negative}
    if unknown := unhappy - {*label_names(table), *mapping.values()}:
        raise InputError(f"--negative takes the data's labels, and no turn is labelled {', '.join(sorted(unknown))}")

    def assess(name: str | Path, revision: str | None = None) -> tuple[Answers, dict[str, Any]]:
        stored = resolve(name, revision, token)
        scorer = open_routed(stored, engine, device, language)
        answers = collect_answers(scorer, table, source.corpus, mapping, unhappy, progress=True)
        if answers.missing:
            log.warning(
                "%s cannot give these labels, so their turns count as wrong: %s.", name, ", ".join(answers.missing)
            )
        contaminated = is_contaminated(stored.config["lineage"], source.corpus)
        return answers, answers.scores() | {"missing_labels": answers.missing, "contaminated": contaminated}

    answers, scores = assess(model, revision)
    draws = resample(answers)
    scores |= {
        "data": source.name,
        "split": split,
        "turns": len(answers.rows),
        "official": source.corpus and source.corpus.official,
        "upset_threshold": float(np.median(answers.upset.threshold)),
        "intervals": {name: interval(values) for name, values in draws.items()},
        "calibration": answers.calibration(),
    }
    if compare:
        rival, theirs = assess(compare)
        their_draws = resample(rival)
        names = [name for name in TITLES if name in scores and name in theirs]
        scores["comparison"] = {
            "models": distinct_names(str(model), str(compare)),
            "contaminated": theirs["contaminated"],
            "scores": {name: theirs[name] for name in names},
            "differences": {name: scores[name] - theirs[name] for name in names},
            "intervals": {name: interval(draws[name] - their_draws[name]) for name in names if draws},
        }
    if output_dir:
        write_report(Path(output_dir), scores, answers, table, str(model))
    return scores
