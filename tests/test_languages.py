import json
import logging
from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tiny import LABELS, read_csv, scores, write_csv

import emoberta_cnn
from emoberta_cnn.data.languages import LanguageTracker
from emoberta_cnn.inference import routing
from emoberta_cnn.inference.words import WordFinder

GERMAN, ENGLISH = "Ich warte jetzt schon seit drei Wochen darauf.", "I have been waiting for three weeks now."
MIXED = [("Ana", ENGLISH), ("Bo", GERMAN), ("Ana", "ok"), ("Bo", "ja"), ("Bo", ""), ("Cy", "我已经等了三个星期了")]
CHAT = [{"speaker": speaker, "text": text} for speaker, text in MIXED]


def languages(*turns):
    tracker = LanguageTracker()
    return [tracker.add(*turn) for turn in turns]


@pytest.mark.parametrize(
    ("text", "language"),
    [
        *[
            (text, "en")
            for text in ("ok", "Phoebe!", "I love Pokémon", "ಠ_ಠ", "¯\\_(ツ)_/¯", "😡", "https://x.de/ein/weg")
        ],
        ("não funciona", "pt"),
        ("Estoy muy enfadado", "es"),
        ("на улице жара", "und"),
        ("нет", "ru"),
        ("太差了", "zh"),
        ("我的iPhone坏了", "zh"),
        ("यह बहुत बुरा है", "hi"),
    ],
)
def test_a_lone_turn(text, language):
    assert languages((None, text)) == [language]


def test_a_short_turn_follows_its_speaker_or_else_the_conversation():
    assert languages(("A", GERMAN), ("B", "ok"), ("A", "Thanks!")) == ["de"] * 3
    assert languages(*MIXED[:4]) == ["en", "de", "en", "de"]
    assert languages(("A", GERMAN), ("A", ENGLISH), ("A", "ja")) == ["de", "en", "en"]


@given(st.lists(st.tuples(st.sampled_from("AB"), st.text(st.characters()) | st.sampled_from([GERMAN, "\ud83d"]))))
def test_any_text_gets_a_code(turns):
    assert all(2 <= len(code) <= 3 for code in languages(*turns))


def test_each_model_labels_its_own_turns_on_every_route(bundled, model_dir, other_dir, cli, tmp_path):
    recognizer = emoberta_cnn.load(engine="torch")
    listed = recognizer.predict(CHAT)
    assert [turn.language for turn in listed] == ["en", "de", "en", "de", None, "zh"]
    for folder, rows in ((model_dir, [0, 2]), (other_dir, [1, 3, 5])):
        alone = emoberta_cnn.load(folder, engine="torch").predict([CHAT[row] for row in rows])
        np.testing.assert_allclose(scores([listed[row] for row in rows]), scores(alone), atol=1e-5)
        assert [listed[row].upset for row in rows] == [turn.upset for turn in alone]

    live = recognizer.live(CHAT[:2])
    added = [live.add(**turn) for turn in CHAT[2:]]
    assert [(own.language, own.upset) for own in added] == [(own.language, own.upset) for own in listed[2:]]
    frame = recognizer.predict(pd.DataFrame(CHAT))
    _, _, notes = cli("predict", write_csv(tmp_path / "in.csv", CHAT), "--engine", "torch", "-o", tmp_path / "out.csv")
    rows = read_csv(tmp_path / "out.csv")
    assert notes.count("multilingual") == 1 and [row["language"] or None for row in rows] == [
        t.language for t in listed
    ]
    np.testing.assert_allclose(scores(added), scores(listed[2:]), atol=1e-4)
    np.testing.assert_allclose(frame[[f"p_{label}" for label in LABELS]].dropna(), scores(listed), atol=1e-4)
    assert [row["upset"] for row in rows if row["upset"]] == [str(turn.upset) for turn in listed if turn.emotion]
    assert cli("predict", tmp_path / "in.csv", "--engine", "torch", "-o", tmp_path / "out.html")[0] == 0


def test_a_given_language_overrules_and_an_own_model_is_never_rerouted(bundled, model_dir, other_dir, refused, tickets):
    for language, code, folder in (("English", "en", model_dir), ("pt-BR", "pt", other_dir)):
        told = emoberta_cnn.load(engine="torch", language=language).predict(CHAT)
        np.testing.assert_allclose(scores(told), scores(emoberta_cnn.load(folder, engine="torch").predict(CHAT)))
        assert {turn.language for turn in told} == {code, None}
    assert "not a known language" in refused("predict", tickets, "--language", "elvish")


def test_without_the_multilingual_model_such_turns_get_no_label(bundled, monkeypatch, caplog):
    recognizer = emoberta_cnn.load(engine="torch")

    def offline(_):
        raise OSError("no connection\nand more")

    monkeypatch.setattr("emoberta_cnn.models.loading.load_model", offline)
    monkeypatch.setattr(logging.getLogger("emoberta_cnn"), "handlers", [caplog.handler])
    monkeypatch.setattr(logging.getLogger("emoberta_cnn"), "propagate", False)
    listed, added = recognizer.predict(CHAT), recognizer.live().add(GERMAN)
    assert [bool(turn.emotion) for turn in listed] == [True, False, True, False, False, False]
    assert (added.emotion, added.upset, added.language) == (None, None, "de")
    (note,) = (record.message for record in caplog.records if record.name == "emoberta_cnn")
    assert note.endswith("did not load. no connection")


def test_a_model_that_did_not_load_is_tried_again_later(model_dir, monkeypatch):
    english = emoberta_cnn.load(model_dir, engine="torch").scorer
    open_other, clock = Mock(side_effect=[OSError("no connection"), english]), Mock(return_value=0)
    monkeypatch.setattr(routing, "time", Mock(monotonic=clock))
    scorer = routing.RoutingScorer(english, open_other)
    assert scorer.for_language("de") is None and scorer.for_language("de") is None
    for clock.return_value in (routing.RETRY_SECONDS, 3 * routing.RETRY_SECONDS):
        assert scorer.for_language("de") is english
    assert open_other.call_count == 2


def test_a_model_records_its_languages_and_others_are_pointed_out(train, cli, tmp_path):
    train(max_steps=1)
    assert json.loads((tmp_path / "out/config.json").read_text())["languages"] == ["en"]
    assert "language:\n- en\n" in (tmp_path / "out/README.md").read_text()
    notes = cli("predict", write_csv(tmp_path / "in.csv", CHAT), "--model", tmp_path / "out", "--engine", "torch")[2]
    assert "trained on en, and some turns are in de, zh" in notes


def test_text_without_spaces_is_marked_in_parts(recognizer):
    tokenizer, text = recognizer.scorer.tokenizer, "late 太差了"
    attributions = np.zeros(len(tokenizer.encode_texts([text])[0]))
    attributions[-4] = 1  # the last of the middle character's three bytes
    assert [text[slice(*span)] for span in WordFinder(tokenizer).strongest(text, attributions)] == ["差"]


@pytest.mark.parametrize(("text", "cause"), [("我已经等了三个星期了", "without spaces"), (GERMAN, "--mask-model")])
def test_augmentation_refuses_what_it_would_spoil(text, cause, refused, tmp_path):
    data = write_csv(tmp_path / "in.csv", [{"text": text, "label": label} for label in ("joy", "joy", "anger")])
    assert cause in refused("augment", data, "-o", tmp_path / "out")
