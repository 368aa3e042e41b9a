import json
from functools import partial

import pytest
from hypothesis import given
from hypothesis import strategies as st
from tiny import LABELS, ticket_rows, write_csv

import emoberta_cnn
from emoberta_cnn.data.table import column, make_table
from emoberta_cnn.models import load_model
from emoberta_cnn.training.mixture import load_parts, remixed
from emoberta_cnn.training.recipe import load_recipe
from emoberta_cnn.training.remix import remix


def test_a_student_learns_from_unlabelled_turns(train, backbones, tmp_path):
    train = partial(train, backbone=backbones["bert"])
    train("teacher", data=write_csv(tmp_path / "many.csv", ticket_rows(120)), num_train_epochs=4)
    few = write_csv(tmp_path / "few.csv", ticket_rows(6, seed=1))
    unlabelled = write_csv(tmp_path / "raw.csv", (row | {"label": ""} for row in ticket_rows(120, seed=2)))
    facts = train(
        data=[few, unlabelled], teacher=str(tmp_path / "teacher"), layers=[0], num_train_epochs=4, save_strategy="no"
    )
    fresh = write_csv(tmp_path / "fresh.csv", ticket_rows(30, seed=3))
    assert emoberta_cnn.evaluate(fresh, tmp_path / "out", engine="torch")["accuracy"] > 0.9
    assert load_model(tmp_path / "out")[0].config.backbone_config.num_hidden_layers == 1
    assert str(tmp_path) not in json.dumps(facts)


@given(st.lists(st.text(max_size=20), max_size=8), st.integers(1, 3))
def test_a_remix_is_unlabelled_and_made_of_the_same_words(texts, copies):
    table = make_table({"conversation": "1", "text": text, "label": "joy"} for text in texts)
    made, sources = remix(table, copies, 0), [text.split() for text in texts if text.strip()]
    assert [text.split()[0] for text in column(made, "text")] == [words[0] for words in sources] * copies
    assert set(" ".join(column(made, "text")).split()) <= set(" ".join(texts).split())
    assert not any(column(made, "label"))


def test_a_remix_holds_nothing_of_dev(model_dir, tmp_path):
    rows = [{"ticket_id": n, "text": f"first{n} last{n}", "label": LABELS[n % 3]} for n in range(40)]
    entry = {"source": write_csv(tmp_path / "rows.csv", rows), "remix": 5}
    (part,) = load_parts(load_recipe(data=entry, teacher=model_dir), 0)
    (extra,) = remixed([part], 0)
    assert len(extra.train) == 5 * len(part.train) and extra.dev is None
    assert set(" ".join(column(extra.train, "text")).split()).isdisjoint(" ".join(column(part.dev, "text")).split())


@pytest.mark.parametrize(("copies", "teacher"), [(2, None), (0.5, "fast"), (-1, "fast"), ("many", "fast")])
def test_a_remix_needs_a_teacher_and_a_whole_number(copies, teacher, tickets):
    with pytest.raises(emoberta_cnn.InputError, match="remix takes"):
        load_parts(load_recipe(data={"source": tickets, "remix": copies}, teacher=teacher), 0)
