"""Scores a model on labelled data."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from datasets import Dataset

from emoberta_cnn.data import limits
from emoberta_cnn.data.corpora import Corpus
from emoberta_cnn.data.labels import normal_label
from emoberta_cnn.data.options import ReadOptions
from emoberta_cnn.data.splits import load_data
from emoberta_cnn.data.table import label_names, map_labels
from emoberta_cnn.errors import InputError, log
from emoberta_cnn.evaluation.contamination import is_contaminated
from emoberta_cnn.evaluation.intervals import interval, resample
from emoberta_cnn.evaluation.judged import Judged, judge
from emoberta_cnn.evaluation.report import check_outputs, write_report
from emoberta_cnn.inference.engines import open_scorer
from emoberta_cnn.locate import model_settings


def evaluate(
    data: Any,
    model: str | Path = "default",
    *,
    split: str | None = None,
    output_dir: str | Path | None = None,
    label_map: Mapping[str, str | None] | None = None,
    compare: str | Path | None = None,
    engine: str = "auto",
    device: str | None = None,
    **reading: Any,
) -> dict[str, Any]:
    """What `metrics.json` holds. `label_map` renames labels, the data's and the model's alike."""
    if output_dir:
        check_outputs(Path(output_dir), data)
    source = load_data(data, ReadOptions(**reading))
    split = source.choose(split, "test")
    mapping = {normal_label(old) or "": normal_label(new) for old, new in (label_map or {}).items()}
    table = map_labels(source.table(split), mapping)

    def assess(name: str | Path) -> tuple[Judged, dict[str, Any]]:
        scorer = open_scorer(name, engine, device)
        judged = judge(scorer, table, source.corpus, _fold(scorer.labels, table, source.corpus, mapping), progress=True)
        if judged.missing:
            log.warning(
                "%s cannot give these labels, so their turns count as wrong: %s.", name, ", ".join(judged.missing)
            )
        contaminated = is_contaminated(model_settings(name)["lineage"], source.corpus)
        return judged, judged.scores() | {"missing_labels": judged.missing, "contaminated": contaminated}

    judged, scores = assess(model)
    draws = resample(judged)
    scores |= {
        "data": source.name,
        "split": split,
        "turns": len(judged.rows),
        "official": source.corpus and source.corpus.official,
        "intervals": {name: interval(values) for name, values in draws.items()},
        "calibration": judged.calibration(),
    }
    if compare:
        rival, theirs = assess(compare)
        their_draws = resample(rival)
        names = [name for name in ("weighted_f1", "macro_f1", "accuracy", "micro_f1") if name in scores]
        scores["comparison"] = {
            "contaminated": theirs["contaminated"],
            "scores": {name: theirs[name] for name in names},
            "differences": {name: scores[name] - theirs[name] for name in names},
            "intervals": {name: interval(draws[name] - their_draws[name]) for name in draws},
        }
    if output_dir:
        write_report(Path(output_dir), scores, judged, table, [str(model), str(compare)])
    return scores


def _fold(
    labels: list[str], table: Dataset, corpus: Corpus | None, mapping: Mapping[str, str | None]
) -> dict[str, str]:
    """The model's labels under the data's names. A known corpus needs no mapping from the user."""
    present, own = label_names(table), [normal_label(label) or "" for label in labels]
    fold = {old: new for old, new in mapping.items() if new}
    if corpus and not mapping:
        fold = {ekman: name for name, ekman in corpus.as_ekman.items() if ekman in own and name not in own}
        if fold and corpus.background == "others":
            fold |= {label: "others" for label in own if label not in fold and label not in corpus.as_ekman}
    if present and (len(present) > limits.LABELS or {fold.get(label, label) for label in own}.isdisjoint(present)):
        raise InputError(
            f"the data's labels ({', '.join(present[:12])}) are not the model's ({', '.join(labels[:12])}); "
            "match them with --label-map OLD=NEW, or give --label-column"
        )
    return fold
