"""What tools that explain a classifier ask of it."""

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from tiny import LABELS, WORDS, make_model
from transformers import pipeline

SETUPS = [
    ("roberta", {}),
    ("bert", {"compact_speakers": True, "spell_emoji": False}),
    ("modernbert", {"layout": "window"}),
    ("distilbert", {"layout": "utterance", "head": "first_token"}),
]
texts = st.text(min_size=1, max_size=90) | st.lists(
    st.sampled_from([*WORDS, "😡😡", "\x85", " \n", "\ud83d", "</s>"]), min_size=1
).map("".join)


@pytest.fixture(scope="module", params=SETUPS, ids=str)
def pair(request, backbones):
    return make_model(backbones[request.param[0]], **request.param[1])


def pieces(text, offsets):
    return [text[start:stop] for start, stop in dict.fromkeys(map(tuple, offsets)) if stop > start]


def test_offsets_point_into_each_turn_s_own_text(pair):
    tokenizer, text = pair[1], "  great\n\x85 😀 late"
    assert pieces(text, tokenizer(text, return_offsets_mapping=True).offset_mapping) == ["great", "\x85", "😀", "late"]
    context = [] if tokenizer.layout == "utterance" else [(0, 3), (4, 7)]
    both = tokenizer("the box", " late", return_offsets_mapping=True).offset_mapping
    assert [span for span in both if span != (0, 0)] == [*context, (1, 5)]


@given(st.lists(texts, min_size=1, max_size=3), st.sampled_from(["left", "right"]))
def test_offsets_change_no_id_and_are_padded_like_them(pair, batch, side):
    options = {"padding": True, "padding_side": side, "return_tensors": "pt"}
    plain, placed = pair[1](batch, **options), pair[1](batch, return_offsets_mapping=True, **options)
    assert placed.input_ids.equal(plain.input_ids) and placed.offset_mapping.shape == (*plain.input_ids.shape, 2)
    assert not placed.offset_mapping[plain.attention_mask == 0].any()
    assert all(offsets.max() <= len(text) for text, offsets in zip(batch, placed.offset_mapping, strict=True))


@pytest.mark.parametrize("side", ["left", "right"])
def test_vectors_alone_score_a_single_turn_and_get_gradients(pair, side):
    model, tokenizer = pair
    inputs = tokenizer(
        ["the parcel was late and awful", "great", "box"], padding=True, padding_side=side, return_tensors="pt"
    )
    vectors = model.get_input_embeddings()(inputs.input_ids).detach().requires_grad_()
    logits = model(inputs_embeds=vectors, attention_mask=inputs.attention_mask).logits
    torch.testing.assert_close(logits, model(**inputs).logits)
    torch.testing.assert_close(model(inputs_embeds=vectors[:1]).logits, logits[:1])
    logits[:, 0].sum().backward()
    assert vectors.grad.any(-1).equal(inputs.attention_mask.bool())
    with pytest.raises(ValueError, match="truncation=True"):
        model(inputs_embeds=vectors.repeat(1, 20, 1))


def test_shap_explains_the_stock_pipeline(pair):
    import shap

    classify = pipeline("text-classification", model=pair[0], tokenizer=pair[1], top_k=None, device="cpu")
    (found,) = shap.Explainer(classify)(["box was awful"], silent=True)
    words = [index for index, piece in enumerate(found.data) if piece]
    assert list(found.data[words]) == ["box ", "was ", "awful"] and found.values[words].all()
    expected = {each["label"]: each["score"] for each in classify(["box was awful"])[0]}
    np.testing.assert_allclose(found.base_values + found.values.sum(0), [expected[each] for each in LABELS], atol=1e-4)
