"""A column for each label, and several labels a turn."""

import json
import random

import numpy as np
import pandas as pd
import pytest
import torch
from datasets import ClassLabel, Dataset, List
from sklearn import metrics
from tiny import CUES, FILLER, make_model, read_csv, write_csv
from transformers import Trainer, TrainingArguments, pipeline

import emoberta_cnn
from emoberta_cnn.data.loading import load_data
from emoberta_cnn.data.options import ReadOptions
from emoberta_cnn.data.table import is_multi_label, map_labels, turn_weights


def table_of(data, **options):
    return load_data(data, ReadOptions(**options)).table("all")


def test_votes_are_read_from_a_column_for_each_label(tmp_path):
    (tmp_path / "in.csv").write_text("text;Anger;p_joy;score\na;7;3;1\nb;;;2\nc;0,25;75%;3\n")
    table = table_of(tmp_path / "in.csv")
    assert list(turn_weights(table)) == [{"anger": 7, "joy": 3}, {}, {"anger": 0.25, "joy": 0.75}]
    assert list(table["label"]) == ["anger", None, "joy"] and not is_multi_label(table)
    assert next(turn_weights(map_labels(table, {"anger": "joy"}))) == {"joy": 10}
    assert next(turn_weights(table_of(tmp_path / "in.csv", label_columns=["score", "anger"]))) == {
        "anger": 7,
        "score": 1,
    }
    (tmp_path / "in.csv").write_text("text,anger,joy\na,-1,3\n")
    with pytest.raises(emoberta_cnn.InputError, match="'-1' in 'anger'"):
        table_of(tmp_path / "in.csv")


def test_a_model_learns_the_votes_shares_also_from_a_saved_data_set(train, tmp_path):
    rows = [{"text": "late box", "anger": 7, "joy": 3}, {"text": "great box", "anger": 1, "joy": 9}] * 60
    emoberta_cnn.augment(write_csv(tmp_path / "in.csv", rows), tmp_path / "saved", method=["typo"], judge="none")
    train(data=tmp_path / "saved", num_train_epochs=8, save_strategy="no", dropout=0)
    answers = emoberta_cnn.load(tmp_path / "out", engine="torch").predict_many([["late box"], ["great box"]])
    assert [chat[0].scores["anger"] for chat in answers] == pytest.approx([0.7, 0.1], abs=0.08)


def test_several_labels_read_alike_in_every_form(tmp_path):
    texts, lists = ["a", "b", "c", "d"], [["anger", "joy"], [], None, ["joy"]]
    numbered = Dataset.from_dict({"text": texts, "labels": [[0, 1], [], None, [1]]})
    pd.DataFrame({"text": texts, "labels": lists}).to_csv(tmp_path / "in.csv", index=False)
    for data in (
        pd.DataFrame({"text": texts, "labels": lists}),
        numbered.cast_column("labels", List(ClassLabel(names=["anger", "joy"]))),
        pd.DataFrame({"text": texts, "anger": [1, 0, None, 0], "joy": [True, False, None, True]}),
        tmp_path / "in.csv",
    ):
        table = table_of(data)
        assert is_multi_label(table) and list(table["label"]) == ["anger, joy", "(none)", None, "joy"]
    assert not is_multi_label(table_of(pd.DataFrame({"text": texts[:2], "anger": [1, 0], "joy": [0, 1]})))


def test_train_evaluate_and_predict_with_several_labels(cli, train, tmp_path):
    rng, data = random.Random(0), tmp_path / "in.jsonl"
    lists = [[label for label in CUES if rng.random() < 0.4] for _ in range(300)]
    rows = [{"text": " ".join([rng.choice(FILLER), *map(CUES.get, own)]), "labels": own} for own in lists]
    data.write_text("\n".join(map(json.dumps, rows)))
    assert train(data=data, num_train_epochs=6, dropout=0)["scores"][0]["macro_f1"] > 0.9
    assert json.loads((tmp_path / "out/config.json").read_text())["label_thresholds"].keys() == CUES.keys()

    recognizer = emoberta_cnn.load(tmp_path / "out", engine="torch")
    both = recognizer.live().add("box awful great")
    assert sorted(both.emotions) == ["anger", "joy"] and both.trouble == both.scores["anger"] > 0.5 < both.scores["joy"]
    assert cli("predict", data, "--model", tmp_path / "out", "-o", tmp_path / "out.csv")[0] == 0
    given = [json.loads(row["emotions"]) for row in read_csv(tmp_path / "out.csv")]

    scores = emoberta_cnn.evaluate(data, tmp_path / "out", output_dir=tmp_path / "report")
    true, said = ([[label in own for label in CUES] for own in each] for each in (lists, given))
    for average in ("macro", "micro", "weighted"):
        assert scores[f"{average}_f1"] == pytest.approx(metrics.f1_score(true, said, average=average))
    assert scores["accuracy"] == pytest.approx(metrics.accuracy_score(true, said)) and "macro_f1" in scores["intervals"]


@pytest.mark.parametrize(
    ("targets", "activation"), [([[1.0, 1.0], [0.0, 1.0]], torch.sigmoid), ([2.0, -1.0], torch.clone)]
)
def test_a_stock_trainer_and_pipeline_do_multi_label_and_regression(backbones, targets, activation, tmp_path):
    texts, width = ["awful", "the great box"], np.size(targets[0])
    model, tokenizer = make_model(backbones["roberta"], ["a", "b"][:width], dropout=0)
    rows = [tokenizer(text) | {"labels": target} for text, target in zip(texts, targets, strict=True)] * 4
    arguments = TrainingArguments(tmp_path, learning_rate=0.01, num_train_epochs=50, use_cpu=True, save_strategy="no")
    Trainer(model, arguments, train_dataset=rows, processing_class=tokenizer).train()
    classify = pipeline("text-classification", model=model.eval(), tokenizer=tokenizer, top_k=None, device="cpu")
    found = [[each["score"] for each in sorted(own, key=lambda each: each["label"])] for own in classify(texts)]
    np.testing.assert_allclose(np.ravel(found), np.ravel(targets), atol=0.3)
    logits = model(**tokenizer(texts, padding=True, return_tensors="pt")).logits.detach()
    np.testing.assert_allclose(found, activation(logits), atol=1e-4)
