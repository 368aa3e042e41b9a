import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics
from tiny import LABELS, make_model, read_csv, write_csv

import emoberta_cnn
from emoberta_cnn.evaluation.answers import Answers
from emoberta_cnn.evaluation.detection import Detection
from emoberta_cnn.evaluation.intervals import interval, resample
from emoberta_cnn.evaluation.metric import EmotionMetric
from emoberta_cnn.models.loading import load_model
from emoberta_cnn.models.scheme import softmax
from emoberta_cnn.training.calibration import best_temperature


def answers_of(references, probabilities, conversations=None):
    rows = np.arange(len(references))
    return Answers(
        ["a", "b"],
        [],
        {},
        rows,
        rows if conversations is None else conversations,
        np.array(references),
        np.array(probabilities),
        None,
        Detection(np.array(probabilities)[:, 1], np.array(references) == 1, 0.5),
    )


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=1))
def test_scores_match_scikit_learn(pairs):
    true, said = zip(*pairs, strict=True)
    ours = EmotionMetric().compute(references=true, predictions=said, labels=list("abcd"), background=0)
    assert ours["accuracy"] == pytest.approx(metrics.accuracy_score(true, said))
    for average, labels in (("weighted", None), ("macro", None), ("micro", [1, 2, 3])):
        assert ours[f"{average}_f1"] == pytest.approx(
            metrics.f1_score(true, said, average=average, labels=labels, zero_division=0)
        )
    theirs = metrics.precision_recall_fscore_support(true, said, labels=range(4), average=None, zero_division=0)
    specificity = [
        metrics.recall_score(np.not_equal(true, i), np.not_equal(said, i), zero_division=0) for i in range(4)
    ]
    for name, values in zip(
        ("precision", "recall", "f1", "support", "specificity"), (*theirs, specificity), strict=True
    ):
        assert [each[name] for each in ours["per_class"].values()] == pytest.approx(list(values))


def test_calibration_error_by_hand():
    # Two turns at 0.9, one of them right, and two at 0.62, both right.
    scores = answers_of([0, 1, 0, 0], [[0.9, 0.1]] * 2 + [[0.62, 0.38]] * 2).scores()
    assert scores["ece"] == pytest.approx((0.4 + 0.38) / 2)


def test_the_temperature_undoes_overconfidence():
    rng = np.random.default_rng(0)
    logits = rng.normal(size=(5000, 2))
    references = (rng.random(5000) < softmax(logits)[:, 1]).astype(int)
    assert best_temperature([answers_of(references, softmax(2 * logits))], {}) == pytest.approx(2, rel=0.1)


def test_intervals_resample_conversations_not_turns():
    references, said = np.repeat([0, 1] * 10, 20), [[1.0, 0.0]] * 400
    by_turn, by_conversation = (
        interval(resample(answers_of(references, said, each))["accuracy"]) for each in (None, np.arange(400) // 20)
    )
    assert by_turn == pytest.approx([0.45, 0.55], abs=0.01) and by_conversation == pytest.approx([0.3, 0.7], abs=0.051)


def test_the_report(cli, model_dir, tmp_path):
    rows = [
        {"chat": n, "speaker": "A", "text": f"<img src=x> {n}", "label": [*LABELS, "$<b>$"][n % 4]} for n in range(24)
    ]
    code, output, notes = cli("evaluate", write_csv(tmp_path / "in.csv", rows), "--model", model_dir, "-o", tmp_path)
    assert (
        code == 0
        and "95% interval" in output
        and "cannot give these labels, so their turns count as wrong: $<b>$" in notes
    )
    scores, answers = json.loads((tmp_path / "metrics.json").read_text()), read_csv(tmp_path / "predictions.csv")
    assert scores["accuracy"] == np.mean([row["label"] == row["emotion"] for row in answers]) and len(answers) == 24
    page = (tmp_path / "report.html").read_text()
    assert "&lt;img src=x&gt;" in page and "<b>" not in page and "data:image/png" in page


def test_a_comparison_gives_the_other_model_s_scores_and_paired_intervals(
    train, model_dir, backbones, tickets, tmp_path
):
    train(backbone=backbones["bert"], num_train_epochs=12, save_strategy="no")
    ours = emoberta_cnn.evaluate(tickets, tmp_path / "out", compare=model_dir, engine="torch")
    theirs, comparison = emoberta_cnn.evaluate(tickets, model_dir, engine="torch"), ours["comparison"]
    for name in ("weighted_f1", "trouble_auc"):
        low, high = comparison["intervals"][name]
        assert comparison["scores"][name] == theirs[name]
        assert 0 < low < comparison["differences"][name] == ours[name] - theirs[name] < high


def test_labels_match_by_name_or_by_a_mapping(refused, model_dir, tickets, tmp_path):
    model, tokenizer = load_model(model_dir)
    model.classifier.weight.data, model.classifier.bias.data = (
        model.classifier.weight.flip(0),
        model.classifier.bias.flip(0),
    )
    model.config.id2label = dict(enumerate(label.upper() for label in reversed(LABELS)))
    for part in (model, tokenizer):
        part.save_pretrained(tmp_path / "flipped")
    expected = emoberta_cnn.evaluate(tickets, model_dir)["confusion"]
    assert emoberta_cnn.evaluate(tickets, tmp_path / "flipped")["confusion"] == expected

    renamed = write_csv(tmp_path / "in.csv", (row | {"label": row["label"][:2]} for row in read_csv(tickets)))
    assert "--label-map" in refused("evaluate", renamed, "--model", model_dir)
    assert (
        emoberta_cnn.evaluate(renamed, model_dir, label_map={label[:2]: label for label in LABELS})["confusion"]
        == expected
    )


def test_an_emoberta_descendant_s_meld_scores_are_marked_everywhere(cli, backbones, tickets, tmp_path):
    model, tokenizer = make_model(backbones["roberta"])
    model.config.lineage = ["tae898/emoberta-large"]
    for part in (model, tokenizer):
        part.save_pretrained(tmp_path / "parent")
    for split in ("train", "dev"):
        write_csv(
            tmp_path / f"{split}_sent_emo.csv",
            (row | {"message": f"{row['message']} {split}"} for row in read_csv(tickets)),
        )

    trained = cli(
        "train", "--data", tmp_path, "--backbone", tmp_path / "parent", "--max-steps", 1, "-o", tmp_path / "out"
    )[1]
    scored = cli("evaluate", tmp_path / "dev_sent_emo.csv", "--model", tmp_path / "out", "-o", tmp_path / "report")[1]
    for text in (
        trained,
        scored,
        (tmp_path / "out/README.md").read_text(),
        (tmp_path / "report/report.html").read_text(),
    ):
        assert "contaminated" in text
    assert json.loads((tmp_path / "report/metrics.json").read_text())["contaminated"]
    assert "contaminated" not in cli("evaluate", tickets, "--model", tmp_path / "out")[1]


def test_scores_on_a_model_s_own_training_data_are_marked(cli, train, model_dir, tickets, tmp_path):
    train(max_steps=1)
    out, rows = tmp_path / "out", read_csv(tickets)
    again = write_csv(tmp_path / "again.csv", reversed(rows))
    printed = cli("evaluate", again, "--model", out, "-o", tmp_path / "report")[1]
    for text in (printed, (tmp_path / "report/report.html").read_text()):
        assert "out was trained on these turns" in text
    assert emoberta_cnn.evaluate(tickets, model_dir, compare=out)["trained_on_this"] == ["out"]

    other = write_csv(tmp_path / "other.csv", (row | {"message": f"{row['message']} too"} for row in rows))
    assert not emoberta_cnn.evaluate(other, out)["trained_on_this"]
    train("child", data=other, backbone=out, max_steps=1)
    train("grandchild", data=write_csv(tmp_path / "part.csv", rows[:60]), backbone=tmp_path / "child", max_steps=1)
    for data in (tickets, other):
        assert emoberta_cnn.evaluate(data, tmp_path / "grandchild")["trained_on_this"] == ["grandchild"]
