"""Scores a model on labelled data."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from emoberta_cnn.data.labels import normal_label
from emoberta_cnn.data.leaks import digest
from emoberta_cnn.data.loading import load_data
from emoberta_cnn.data.options import ReadOptions
from emoberta_cnn.data.table import label_names
from emoberta_cnn.errors import InputError, log
from emoberta_cnn.evaluation.assessment import Entrant, assess
from emoberta_cnn.evaluation.comparison import distinct_names
from emoberta_cnn.evaluation.contamination import is_contaminated
from emoberta_cnn.evaluation.matching import collect_answers, shares_labels
from emoberta_cnn.evaluation.report import check_outputs, write_report
from emoberta_cnn.inference.routing import open_routed
from emoberta_cnn.models.scheme import LabelScheme
from emoberta_cnn.models.store import StoredModel, resolve, training_data

NO_MODEL = "none"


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
    should find. `revision` is that of `model`, and `token` opens a private Hub model. Without `compare`, a
    model is compared with the one that it was trained from.
    """
    if output_dir:
        check_outputs(Path(output_dir), data)
    source = load_data(data, ReadOptions(**reading))
    split = source.choose(split, "test")
    mapping = {normal_label(old) or "": normal_label(new) for old, new in (label_map or {}).items()}
    table, unhappy = source.table(split), {normal_label(label) or "" for label in negative}
    if unknown := unhappy - {*label_names(table), *mapping.values()}:
        raise InputError(f"--negative takes the data's labels, and no turn is labelled {', '.join(sorted(unknown))}")

    scored = digest(table)

    def enter(name: str, stored: StoredModel, renaming: Mapping[str, str | None] | None) -> Entrant:
        scorer = open_routed(stored, engine, device, language)
        answers = collect_answers(scorer, table, source.corpus, renaming, unhappy, progress=True)
        if answers.missing:
            missing = ", ".join(answers.missing)
            log.warning("%s cannot give these labels, so their turns count as wrong: %s.", stored.name, missing)
        trained_on = any(own.get("digest") == scored for own in training_data(stored.run_record))
        return Entrant(name, answers, is_contaminated(stored.config["lineage"], source.corpus), trained_on)

    def enter_rival(name: str, other: StoredModel) -> Entrant | None:
        if shares_labels(LabelScheme.from_config(other.config).labels, table, answers.label_map):
            return enter(name, other, answers.label_map)
        return enter(name, other, mapping or None) if compare else None

    stored = resolve(model, revision, token)
    named = resolve(compare, None, token) if compare and compare != NO_MODEL else None
    start = None if compare else stored.run_record.get("start")
    names = distinct_names(str(model), str(compare or start))
    ours = enter(names[0], stored, mapping or None)
    answers = ours.answers
    rival = enter_rival(names[1], named) if named else None
    if start:
        try:
            rival = enter_rival(names[1], resolve(start, None, token))
        except OSError, InputError:  # nobody asked for it, so it must not cost the scores
            log.warning("The starting model, %s, cannot be run here, so there is no comparison with it.", start)
    scores = assess(ours, source.name, split, rival) | {
        "missing_labels": answers.missing,
        "official": source.corpus and source.corpus.official,
        "upset_threshold": float(np.median(answers.upset.threshold)),
        "calibration": answers.calibration(),
    }
    if output_dir:
        write_report(Path(output_dir), scores, answers, table, str(model))
    return scores
