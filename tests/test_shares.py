from types import SimpleNamespace
from unittest.mock import Mock

import numpy as np
import pytest

from emoberta_cnn.data.table import label_counts, make_table
from emoberta_cnn.evaluation.matching import collect_answers
from emoberta_cnn.inference.scoring import Scores
from emoberta_cnn.models.scheme import LabelScheme
from emoberta_cnn.training.mixture import prepare_parts, read_parts
from emoberta_cnn.training.recipe import load_recipe
from emoberta_cnn.training.shares import choose_shares
from emoberta_cnn.training.targets import part_targets


@pytest.mark.parametrize("target", ["rare", "majority", "5"])
@pytest.mark.parametrize("corrected", [True, False])
def test_each_label_weighs_its_true_count_unless_that_is_turned_off(tickets, target, corrected):
    recipe = load_recipe(data=tickets, balance=target, method=["swap"], judge="none", correct_shares=corrected)
    (part,) = prepare_parts(read_parts(recipe), recipe, 0)
    balanced = label_counts(part.train)
    totals = part_targets(part, LabelScheme(list(balanced), []), recipe).sum(0)
    assert balanced != part.true_counts
    assert totals == pytest.approx(list((part.true_counts if corrected else balanced).values()), rel=1e-5)


@pytest.mark.parametrize(("near_misses", "false_alarms", "power"), [(4, 0, 0.75), (0, 4, 1), (2, 14, 1)])
def test_rare_labels_are_favoured_only_where_dev_gains_and_weighted_f1_holds(near_misses, false_alarms, power):
    """In the last case, favouring them would raise macro F1 by more than weighted F1 falls."""
    rows = [("rare", 0.45)] * near_misses + [("rare", 0.01)] * (10 - near_misses)
    rows += [("common", 0.45)] * false_alarms + [("common", 0.01)] * (190 - false_alarms)
    table = make_table({"conversation": str(n), "text": "box", "label": label} for n, (label, _) in enumerate(rows))
    scores = Scores.empty(LabelScheme(["common", "rare"], []), len(rows))
    scores.probabilities[:] = [[1 - share, share] for _, share in rows]
    totals, answers = np.array([190.0, 10.0]), [collect_answers(scores, table, label_map={})]
    trained = SimpleNamespace(scorer=scores, answers=answers, totals=totals, adjust=Mock())
    choose_shares(trained, totals)
    offsets = trained.adjust.call_args.args[1]
    assert trained.correction == power
    assert offsets["rare"] - offsets["common"] == pytest.approx((1 - power) * np.log(19))
