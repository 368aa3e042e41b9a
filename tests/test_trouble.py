import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics
from tiny import ROOT, read_csv, ticket_rows, write_csv

import emoberta_cnn
from emoberta_cnn.evaluation.detection import Detection, best_threshold
from emoberta_cnn.output.speakers import serves
from emoberta_cnn.output.summary import conversation_ending, conversation_trouble


def test_every_route_gives_trouble_and_upset(recognizer, predict, tmp_path):
    chat = [{"speaker": "Ana", "text": text} for text in ("great", "awful late box", "", "the order", "monday")]
    listed, live = recognizer.predict(chat), recognizer.live()
    troubles, upsets = [turn.trouble for turn in listed], [turn.upset for turn in listed]
    assert troubles == [turn.scores.get("anger") for turn in listed]
    assert upsets == [None if own is None else own > 0.5 for own in troubles] and {True, False} < set(upsets)
    assert [live.add(**turn).upset for turn in chat] == upsets
    assert list(recognizer.predict(pd.DataFrame(chat)).upset) == upsets
    output, notes = predict(write_csv(tmp_path / "in.csv", chat))
    assert [" upset " in line for line in output.splitlines()] == list(map(bool, upsets))
    assert "count as trouble: anger" in notes


def test_training_fits_the_threshold_on_dev_and_stores_it(train, tmp_path):
    for split in ("train", "dev"):  # "late" is sour three times in ten, and "box" never
        rows = [{"text": "late", "label": "sour" if number < 30 else "fine"} for number in range(100)]
        write_csv(tmp_path / f"{split}.csv", rows + [{"text": "box", "label": "fine"}] * 100)
    (dev,) = train(data=tmp_path, negative=["Sour"], num_train_epochs=4, save_strategy="no")["scores"]
    recognizer = emoberta_cnn.load(tmp_path / "out", engine="torch")
    (late,), (box,) = recognizer.predict_many([["late"], ["box"]])
    assert (late.emotion, late.upset, box.upset, recognizer.negative_labels) == ("fine", True, False, ["sour"])
    assert dev["upset_f1"] == pytest.approx(60 / 130)
    assert f"sour. Above {recognizer.upset_threshold}" in (tmp_path / "out/README.md").read_text()
    other = emoberta_cnn.load(tmp_path / "out", engine="torch", negative=["fine"])
    assert other.upset_threshold == 0.5 and other.predict(["box"])[0].upset


def test_a_model_without_negative_labels_says_so(cli, train, tmp_path):
    data = write_csv(tmp_path / "in.csv", (row | {"label": row["label"][:1]} for row in ticket_rows()))
    train(data=data, max_steps=1)
    _, _, notes = cli("predict", data, "--model", tmp_path / "out", "--engine", "torch", "-o", tmp_path / "out.csv")
    assert "--negative" in notes and {(row["trouble"], row["upset"]) for row in read_csv(tmp_path / "out.csv")} == {
        ("", "")
    }


def test_a_format_1_model_counts_the_usual_labels():
    recognizer = emoberta_cnn.load(ROOT / "tests/released/model-1", engine="torch")
    assert (recognizer.negative_labels, recognizer.upset_threshold) == (["anger"], 0.5)


@given(st.lists(st.tuples(st.integers(0, 9), st.booleans(), st.integers(1, 3))))
def test_auc_and_f1_match_scikit_learn(lines):
    tenths, wanted, times = map(np.array, zip(*lines, (3, True, 1), (4, False, 1), strict=True))
    detection = Detection(tenths / 10, wanted, 0.45)
    assert detection.auc(times) == pytest.approx(metrics.roc_auc_score(wanted, tenths, sample_weight=times))
    assert detection.f1(times) == pytest.approx(metrics.f1_score(wanted, tenths > 4, sample_weight=times))


def test_too_few_turns_leave_the_threshold_alone():
    assert best_threshold([Detection(np.array([0.1, 0.2]), np.array([False, True]), 0.5)], 0.5) == 0.5


def test_evaluate_finds_the_unhappy_turns_under_any_names(model_dir, tickets, tmp_path):
    expected = emoberta_cnn.evaluate(tickets, model_dir, engine="torch")
    for names, negative in (({"anger": "frustrated"}, []), ({"anger": "Sour"}, ["sour"])):
        rows = (row | {"label": row["label"] and names.get(row["label"], "fine")} for row in read_csv(tickets))
        scores = emoberta_cnn.evaluate(
            write_csv(tmp_path / "in.csv", rows), model_dir, negative=negative, engine="torch"
        )
        assert (scores["trouble_auc"], scores["upset_f1"]) == (expected["trouble_auc"], expected["upset_f1"])


@pytest.mark.parametrize("name", ["agent", "Agent 2", "SupportBot", "support_team", "Sam (Support)", "AI", "gpt"])
def test_the_serving_side_is_known_by_its_name(name):
    assert serves(name)


@pytest.mark.parametrize("name", ["customer", "user", "Abbot", "Ai Tanaka", "Magenta", "Botond", "Zoë"])
def test_other_names_are_not_the_serving_side(name):
    assert not serves(name)


def test_the_summary_leaves_out_the_serving_side_and_puts_the_worst_first(predict, tickets, tmp_path):
    outputs = ("-o", tmp_path / "all.csv", "--summary", tmp_path / "summary.csv")
    _, notes = predict(tickets, *outputs)
    turns, summary = read_csv(tmp_path / "all.csv"), read_csv(tmp_path / "summary.csv")
    assert "without the turns of agent" in notes and len(summary) == 40
    assert [row["trouble"] for row in summary] == sorted((row["trouble"] for row in summary), key=float, reverse=True)
    for row in summary:
        own = [turn for turn in turns if (turn["conversation"], turn["speaker"]) == (row["conversation"], "Ana")]
        troubles = np.array([float(turn["trouble"]) for turn in own])
        assert (int(row["turns"]), int(row["upset_turns"])) == (len(own), sum(turn["upset"] == "True" for turn in own))
        assert (row["worst_text"], row["last_emotion"]) == (own[troubles.argmax()]["text"], own[-1]["emotion"])
        assert float(row["trouble"]) == pytest.approx(conversation_trouble(troubles), abs=1e-4)
        assert float(row["ending"]) == pytest.approx(conversation_ending(troubles), abs=1e-4)
        assert float(row["share_joy"]) == pytest.approx(np.mean([turn["emotion"] == "joy" for turn in own]), abs=1e-4)

    for flags, counted in ((["--all-speakers"], {"Ana", "Agent"}), (["--speakers", "agent"], {"Agent"})):
        predict(tickets, *outputs, *flags)
        total = sum(int(row["turns"]) for row in read_csv(tmp_path / "summary.csv"))
        assert total == sum(turn["speaker"] in counted for turn in turns)


def test_a_role_shows_who_serves_when_the_name_does_not(predict, tmp_path):
    chat = [{"role": "user", "name": "Ana", "content": "late"}, {"role": "assistant", "name": "Bo", "content": "box"}]
    (tmp_path / "in.json").write_text(json.dumps({"messages": chat}))
    predict(tmp_path / "in.json", "--summary", tmp_path / "summary.csv")
    assert [(row["turns"], row["worst_text"]) for row in read_csv(tmp_path / "summary.csv")] == [("1", "late")]


def test_neither_length_nor_a_lone_line_distorts_a_conversation_s_score():
    bad, calm = [0.9, 0.8, 0.9], [0.05] * 200
    short, long = (conversation_trouble(np.array(turns)) for turns in (bad + calm[:5], bad + calm))
    assert short == long > conversation_trouble(np.array([0.3] * 200))
    assert conversation_trouble(np.array([0.1])) < conversation_trouble(np.array([0.9])) < long
    assert conversation_ending(np.array(bad + calm)) < 0.1 and conversation_ending(np.array(calm + bad)) > 0.6
