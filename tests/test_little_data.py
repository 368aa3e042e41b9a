import json
import random

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from safetensors.torch import load_file
from tiny import CUES, LABELS, QUICK, ticket_rows, write_csv

import emoberta_cnn
from emoberta_cnn.data.table import make_table
from emoberta_cnn.inference.routing import open_routed
from emoberta_cnn.training.folds import turn_folds
from emoberta_cnn.training.mixture import read_parts
from emoberta_cnn.training.plan import plan
from emoberta_cnn.training.recipe import load_recipe
from emoberta_cnn.training.ridge import Layer, fit_layer

RENAMED = {"anger": "complaint", "joy": "praise", "neutral": "neutral", "": ""}


@pytest.fixture(scope="module")
def start(backbones, tmp_path_factory):
    """A model that is good at the tickets."""
    folder = tmp_path_factory.mktemp("start")
    data = write_csv(folder / "tickets.csv", ticket_rows(120, seed=5))
    settings = QUICK | {"num_train_epochs": 3, "dropout": 0, "layout": "utterance", "backbone": backbones["roberta"]}
    emoberta_cnn.train(data=data, output_dir=folder / "model", **settings)
    return folder / "model"


def changed(first, second):
    old, new = (load_file(folder / "model.safetensors") for folder in (first, second))
    return {name for name in old if old[name].shape != new[name].shape or not torch.equal(old[name], new[name])}


def test_a_few_labels_of_one_s_own_teach_the_last_layer_alone(cli, start, tmp_path):
    rows = [row | {"label": RENAMED[row["label"]]} for row in ticket_rows(20)]
    rows[0]["label"] = "once"
    code, output, _ = cli(
        "train", "--data", write_csv(tmp_path / "in.csv", rows), "--backbone", start, "-o", tmp_path / "out"
    )
    assert code == 0 and all(words in output for words in ("cross-validation", "95% interval", "baseline", "once."))
    assert changed(start, tmp_path / "out") == {"classifier.weight", "classifier.bias"}
    record = json.loads((tmp_path / "out/run.json").read_text())
    assert record["scores"][0]["turns"] == sum(bool(row["label"]) for row in rows) and str(start) not in str(record)

    unseen = write_csv(
        tmp_path / "new.csv", (row | {"label": RENAMED[row["label"]]} for row in ticket_rows(30, seed=9))
    )
    scores = emoberta_cnn.evaluate(unseen, tmp_path / "out", engine="torch")
    assert scores["weighted_f1"] > 0.9 and scores["ece"] < 0.15
    assert emoberta_cnn.load(tmp_path / "out", engine="torch").labels == ["complaint", "neutral", "once", "praise"]


def test_cross_validation_does_not_flatter_labels_that_are_noise(start, tmp_path):
    rng = random.Random(0)
    data = write_csv(tmp_path / "in.csv", (row | {"label": rng.choice("abcd")} for row in ticket_rows(30)))
    (scores,) = emoberta_cnn.train(data=data, backbone=start, output_dir=tmp_path / "out")["scores"]
    assert scores["accuracy"] < 0.38 and scores["ece"] < 0.2


@pytest.mark.parametrize("settings", [{}, {"num_train_epochs": 2, "learning_rate": 3e-3, "head_learning_rate": 3e-2}])
def test_wrong_labels_do_not_make_the_model_worse_than_it_was(start, tmp_path, settings):
    swapped = {"anger": "joy", "joy": "neutral", "neutral": "anger", "": ""}
    write_csv(tmp_path / "train.csv", (row | {"label": swapped[row["label"]]} for row in ticket_rows(40)))
    dev = write_csv(tmp_path / "dev.csv", ticket_rows(80, seed=1))
    record = emoberta_cnn.train(data=tmp_path, backbone=start, output_dir=tmp_path / "out", **settings)
    before, after = (emoberta_cnn.evaluate(dev, each, engine="torch") for each in (start, tmp_path / "out"))
    assert record["kept_start"] and after["confusion"] == before["confusion"]
    assert record["scores"][0]["comparison"]["scores"]["macro_f1"] == before["macro_f1"] > 0.9


def test_several_labels_a_turn(start, tmp_path):
    rows = [
        {"text": f"the {CUES[label]} box {number}", "labels": ["seen", label] if label != "neutral" else []}
        for number, label in enumerate(LABELS * 15)
    ]
    (tmp_path / "in.jsonl").write_text("\n".join(map(json.dumps, rows)))
    record = emoberta_cnn.train(data=tmp_path / "in.jsonl", backbone=start, output_dir=tmp_path / "out")
    assert record["recipe"]["tune"] == "last-layer" and record["scores"][0]["macro_f1"] > 0.8


def test_two_labelled_turns_train_and_say_that_they_are_too_few(cli, bundled, tmp_path):
    data = write_csv(tmp_path / "in.csv", [{"text": "awful", "label": "anger"}, {"text": "great", "label": "joy"}])
    code, output, notes = cli("train", "--data", data, "-o", tmp_path / "out")
    assert code == 0 and "too little to tell" in output and "the starting model (default)" in output
    assert "No turn is labelled neutral" in notes
    output = cli("evaluate", data, "--model", tmp_path / "out", "--engine", "torch")[1]
    assert all(words in output for words in ("too little to tell", "Against default", "baseline"))
    assert "Against" not in cli("evaluate", data, "--model", tmp_path / "out", "--compare", "none")[1]


@pytest.mark.parametrize(
    ("text", "turns", "settings", "on_cpu", "expected"),
    [
        ("I have been waiting for three weeks now.", 20, {"seed": 1}, True, ("default", "last-layer")),
        ("Ich warte jetzt schon seit drei Wochen darauf.", 20, {}, True, ("multilingual", "last-layer")),
        ("late", 3001, {}, True, ("fast", "encoder")),
        ("late", 3001, {}, False, ("default", "encoder")),
        ("late", 3001, {"tune": "last-layer"}, True, ("default", "last-layer")),
        ("late", 20, {"num_train_epochs": 2}, True, ("fast", "encoder")),
        ("late", 20, {"pooling": "max"}, True, ("fast", "encoder")),
    ],
)
def test_the_start_and_the_method_suit_the_data(text, turns, settings, on_cpu, expected, tmp_path):
    data = write_csv(tmp_path / "in.csv", ({"text": text, "label": LABELS[number % 3]} for number in range(turns)))
    recipe = load_recipe(data=data, **settings)
    backbone, tune = plan(recipe, read_parts(recipe), on_cpu)
    assert (backbone.name, tune) == expected


def test_a_model_is_scored_though_its_start_cannot_be_had(cli, bundled, tickets, tmp_path, monkeypatch):
    def offline(name, *rest):
        if name.bundled:
            raise ConnectionError
        return open_routed(name, *rest)

    emoberta_cnn.train(data=tickets, output_dir=tmp_path / "out")
    monkeypatch.setattr("emoberta_cnn.evaluation.run.open_routed", offline)
    code, output, notes = cli("evaluate", tickets, "--model", tmp_path / "out", "--engine", "torch")
    assert code == 0 and "weighted F1" in output and "no comparison" in notes


def test_settings_that_the_last_layer_would_ignore_are_refused(refused, backbones, tickets, tmp_path):
    words = ("train", "--data", tickets, "--tune", "last-layer", "-o", tmp_path / "out")
    assert "lora_rank" in refused(*words, "--lora-rank", 4)
    assert "plain encoder" in refused(*words, "--backbone", backbones["bert"])


@given(st.lists(st.lists(st.sampled_from("abc"), min_size=1, max_size=4), min_size=1, max_size=14))
def test_a_copy_is_in_the_fold_of_its_source_and_a_twin_in_that_of_its_twin(chats):
    rows = [
        {"conversation": str(number), "text": text, "label": "x", "place": str(place)}
        for number, texts in enumerate([*chats, chats[0]])
        for place, text in enumerate(texts, 1)
    ]
    copies = [
        row | {"conversation": f"copy{n}", "source_conversation": row["conversation"], "source_turn": row["place"]}
        for n, row in enumerate(rows)
    ]
    folds = turn_folds(make_table(rows + copies, ["source_conversation", "source_turn"]), 0).tolist()
    own, size = folds[: len(rows)], len(chats[0])
    assert own == folds[len(rows) :] and own[:size] == own[-size:]


def test_the_fit_is_scikit_learn_s_when_it_starts_from_nothing():
    from sklearn.linear_model import LogisticRegression

    rng = np.random.default_rng(0)
    vectors, labels = rng.normal(3, 2, size=(300, 5)), np.arange(300) % 3
    vectors[:, 0] += labels
    layer = fit_layer(Layer(np.zeros((3, 5)), np.zeros(3)), vectors, np.eye(3)[labels], 0.5, False)
    scale = 0.5 / np.sqrt(vectors.var(0).sum())
    np.testing.assert_allclose(layer.weight, LogisticRegression(alpha=scale**-2).fit(vectors, labels).coef_, atol=5e-3)
