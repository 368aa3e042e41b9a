"""What holds for any conversation. The tiny encoders take 64 tokens, so most of these span several chunks."""

from unittest.mock import patch

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from tiny import WORDS, make_model, recognizer_of, save_model, scores

import emoberta_cnn
from emoberta_cnn.inference.prediction import read_turns

SETUPS = [
    ("roberta", {"chunk_tokens": 48, "compact_speakers": True}),
    ("bert", {"pooling": "max", "speakers": "name", "kernel_sizes": [2, 3]}),
    ("roberta", {"layout": "window", "pooling": "mean"}),
    ("bert", {"layout": "utterance", "head": "dense", "speakers": "none", "whole_turns": False}),
    ("modernbert", {"compact_speakers": True}),
    ("distilbert", {}),
]
texts = st.one_of(
    st.lists(st.sampled_from([*WORDS, "</s>", "<s>", "[SEP]", "[CLS]", "<pad>", "😀"]), min_size=1, max_size=8).map(
        " ".join
    ),
    st.text(min_size=1, max_size=70).filter(str.strip),
)
turns = st.fixed_dictionaries({"speaker": st.sampled_from(["Ana", "Bo", "Cy Dee", None]), "text": texts})
conversations = st.lists(turns, min_size=1, max_size=14)


def close(one, other):
    np.testing.assert_allclose(one, other, atol=1e-4, rtol=0)


@pytest.fixture(scope="module", params=SETUPS, ids=str)
def pair(request, backbones):
    return make_model(backbones[request.param[0]], **request.param[1])


@pytest.fixture(scope="module")
def saved(pair, tmp_path_factory):
    return save_model(pair, tmp_path_factory.mktemp("saved"))


@pytest.fixture(scope="module", params=["torch", "onnx", "int8"])
def engine(request, saved):
    return emoberta_cnn.load(saved, engine=request.param, device="cpu")


@given(st.lists(conversations, min_size=2, max_size=4))
def test_scores_do_not_depend_on_the_batch(engine, batch):
    for conversation, together in zip(batch, engine.predict_many(batch), strict=True):
        close(scores(together), scores(engine.predict(conversation)))


@given(conversations, conversations)
def test_scores_do_not_depend_on_later_turns(engine, first, later):
    close(scores(engine.predict(first + later))[: len(first)], scores(engine.predict(first)))


@given(conversations, st.integers(0, 13))
def test_a_live_chat_equals_the_batch_and_resumes_from_its_history(engine, conversation, resumed_at):
    resumed_at %= len(conversation)
    chat = engine.live(conversation[:resumed_at])
    live = [chat.add(turn["text"], turn["speaker"]) for turn in conversation[resumed_at:]]
    close(scores(live), scores(engine.predict(conversation))[resumed_at:])


@pytest.fixture(scope="module")
def onnx(saved):
    return emoberta_cnn.load(saved, engine="onnx")


@given(conversations)
def test_onnx_equals_pytorch(pair, onnx, conversation):
    close(scores(onnx.predict(conversation)), scores(recognizer_of(*pair).predict(conversation)))


@given(conversations)
def test_a_chunk_that_is_run_in_pieces_scores_and_marks_as_a_whole_one(onnx, conversation):
    def run():
        return onnx.scorer.score(read_turns(conversation), len(conversation), attributions=True)

    whole = run()
    with patch("emoberta_cnn.inference.onnx_engine.PIECE_TOKENS", 9):
        pieces = run()
    close(pieces.probabilities, whole.probabilities)
    for row, attributions in whole.attributions.items():
        close(pieces.attributions[row], attributions)


@given(
    st.lists(conversations, min_size=1, max_size=3),
    st.sampled_from(["left", "right"]),
    st.sampled_from(["eager", "sdpa"]),
)
def test_a_plain_call_scores_the_last_turn_whatever_the_padding_or_attention(pair, batch, side, attention):
    model, tokenizer = pair
    model.set_attn_implementation("sdpa")
    expected = [scores(answers)[-1] for answers in recognizer_of(*pair).predict_many(batch)]
    model.set_attn_implementation(attention)
    assert model.emoberta.backbone.config._attn_implementation == attention
    with torch.no_grad():
        logits = model(
            **tokenizer(batch, padding=True, pad_to_multiple_of=8, padding_side=side, return_tensors="pt")
        ).logits
    close(logits.softmax(-1), expected)


@given(conversations)
def test_anonymous_scores_do_not_depend_on_the_names(recognizer, conversation):
    renamed = [turn | {"speaker": f"system {turn['speaker']} </s>"} for turn in conversation]
    close(scores(recognizer.predict(renamed)), scores(recognizer.predict(conversation)))


@given(texts)
def test_text_never_becomes_a_special_token(pair, text):
    tokenizer = pair[1]
    special = set(tokenizer.all_special_ids) - {tokenizer.unk_token_id}
    ids = tokenizer(f"{text} {' '.join(tokenizer.all_special_tokens)}", truncation=True).input_ids
    assert [each for each in ids if each in special] == [each for each in tokenizer("a").input_ids if each in special]


def test_context_and_speakers_do_matter(recognizer):
    last = {"speaker": "Ana", "text": "great"}
    before = ([], [{"speaker": "Ana", "text": "awful"}], [{"speaker": "Bo", "text": "awful"}])
    alone, own, other = (scores(recognizer.predict([*each, last]))[-1] for each in before)
    assert min(abs(alone - own).max(), abs(own - other).max()) > 1e-3


def test_an_overlong_turn_loses_its_context_and_is_reported_if_it_is_cut(pair):
    recognizer, long = recognizer_of(*pair), {"speaker": "Ana", "text": "late " * 500}
    first, second = recognizer.predict([{"speaker": "Bo", "text": "great"}, long])
    assert (first.cut, second.cut) == (False, not pair[1].whole_turns)
    close(scores([second]), scores(recognizer.predict([long])))


def test_a_blank_turn_has_no_label_and_is_no_context(pair):
    model, tokenizer = pair
    answers = recognizer_of(*pair).predict(["great", " ", "late"])
    assert answers[1].emotion is None
    close(scores(answers), scores(recognizer_of(*pair).predict(["great", "late"])))
    assert model(**tokenizer("", return_tensors="pt")).logits.isfinite().all()


def test_windows_1252_codes_read_as_what_they_stood_for(pair):
    assert (
        pair[1]("he\x92s \x93late\x94\x85")
        == pair[1]("he\u2019s \u201clate\u201d\u2026")
        == pair[1]('he\'s "late"\u2026')
    )


def test_emoji_are_seen_even_by_a_vocabulary_without_them(pair):
    happy, angry = pair[1](["😀", "😡"]).input_ids
    assert happy != angry and pair[1].unk_token_id not in happy + angry


@pytest.mark.parametrize(("kind", "shallow"), [("roberta", 0), ("roberta", 6), ("modernbert", 0), ("distilbert", 6)])
def test_int8_stays_near_fp32_at_either_fineness(backbones, monkeypatch, tmp_path, kind, shallow):
    monkeypatch.setattr("emoberta_cnn.inference.quantisation.SHALLOW", shallow)
    save_model(make_model(backbones[kind]), tmp_path)
    exact, small = (scores(emoberta_cnn.load(tmp_path, engine=name).predict(WORDS)) for name in ("onnx", "int8"))
    assert 0 < abs(exact - small).max() < exact.std(0).max() / 3
