"""One conversation gets one answer, however it comes in."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tiny import LABELS, WORDS, make_model, recognizer_of, scores
from transformers import pipeline

from emoberta_cnn.data.source import read

words = st.lists(st.sampled_from([*WORDS, "\ud83d", "😡", "</s>", " "]), max_size=5).map(" ".join)
texts = words | words.map(lambda text: f"{'box ' * 70}{text}")
roles = st.sampled_from(["user", "User", "assistant", "system", " Tool", "developer"])
speakers = st.sampled_from(["Ana", "ana", " ANA ", "Bo", "Cy", "", None, 7, "7"])
messages = st.lists(st.fixed_dictionaries({"speaker": speakers, "role": roles, "text": texts}), min_size=1, max_size=6)


@pytest.fixture(scope="module", params=[{"compact_speakers": True}, {"speakers": "name"}], ids=str)
def pair(request, backbones):
    return make_model(backbones["roberta"], **request.param)


@settings(max_examples=25)
@given(messages)
def test_every_route_agrees(pair, tmp_path_factory, chat):
    recognizer, path = recognizer_of(*pair), tmp_path_factory.getbasetemp() / "chat.json"
    chat = [{"speaker": "Ana", "role": "user", "text": "box"}] * len(chat) + chat
    listed = recognizer.predict(chat)
    labelled = [index for index, turn in enumerate(listed) if turn.emotion]

    live = recognizer.live()
    frame = recognizer.predict(pd.DataFrame(chat, dtype=object))[[f"p_{label}" for label in LABELS]]
    path.write_text(json.dumps(chat))
    with read(path) as source:
        from_file = recognizer.scorer.score(source.turns(), len(source)).probabilities
    for others in (
        scores([live.add(turn.text, turn.speaker) for turn in listed]),
        frame.dropna().to_numpy(float),
        from_file[~np.isnan(from_file[:, 0])],
    ):
        np.testing.assert_allclose(others, scores(listed), atol=1e-4)

    classify = pipeline("text-classification", model=pair[0], tokenizer=pair[1], top_k=None, device="cpu")
    stock = classify({"text": chat[: labelled[-1] + 1]})
    assert {each["label"]: each["score"] for each in stock} == pytest.approx(listed[labelled[-1]].scores, abs=1e-4)
