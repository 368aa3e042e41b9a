"""A model's scores with what is needed to judge them: intervals, the baseline and another model's."""

from typing import Any, NamedTuple

from emoberta_cnn.evaluation.answers import Answers
from emoberta_cnn.evaluation.intervals import interval, resample
from emoberta_cnn.evaluation.titles import TITLES


class Entrant(NamedTuple):
    name: str
    answers: Answers
    contaminated: bool
    trained_on: bool = False  # the very turns that it answered


def assess(model: Entrant, data: str, split: str, rival: Entrant | None = None) -> dict[str, Any]:
    answers, draws = model.answers, resample(model.answers)
    scores = answers.scores() | {
        "data": data,
        "split": split,
        "turns": len(answers.rows),
        "contaminated": model.contaminated,
        "trained_on_this": [own.name for own in (model, rival) if own and own.trained_on],
        "intervals": {name: interval(values) for name, values in draws.items()},
        "baseline": answers.baseline(),
    }
    if rival:
        theirs, their_draws = rival.answers.scores(), resample(rival.answers)
        names = [name for name in TITLES if name in scores and name in theirs]
        scores["comparison"] = {
            "models": [model.name, rival.name],
            "contaminated": rival.contaminated,
            "missing_labels": rival.answers.missing,
            "scores": {name: theirs[name] for name in names},
            "differences": {name: scores[name] - theirs[name] for name in names},
            "intervals": {name: interval(draws[name] - their_draws[name]) for name in names if draws},
        }
    return scores
