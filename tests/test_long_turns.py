import random
import tracemalloc

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from tiny import CUES, FILLER, make_model, recognizer_of, write_csv

import emoberta_cnn
from tokenization_emoberta_cnn import BLOCK_CHARACTERS, Turn, strongest_passage


@pytest.fixture(scope="module")
def pair(backbones):
    return make_model(backbones["roberta"])


@given(st.integers(1, 2000))
def test_passages_fit_and_hold_every_token(pair, length):
    passages = pair[1].passages("Ana", list(range(length)), 64)
    assert {token for passage in passages for token in passage} == set(range(length))
    assert max(map(len, passages)) <= 61 and sum(map(len, passages)) < 1.1 * length + 61


def test_a_long_text_in_slices_gets_the_tokens_that_it_gets_whole(pair):
    text = "the  parcel\nwas awful, " * (BLOCK_CHARACTERS // 8)
    assert pair[1].encode_long(text) == pair[1].encode_texts([text])[0]


def test_an_upset_passage_outweighs_a_happy_one_and_a_happy_one_a_calm_one():
    calm, happy, upset = [0.1, 0.0, 0.9], [0.0, 0.9, 0.1], [0.45, 0.0, 0.55]
    rule = (["anger", "joy", "neutral"], ["anger"], 0.4)
    assert strongest_passage([calm, happy, upset], *rule) == 2 and strongest_passage([calm, happy], *rule) == 1


def test_a_feeling_is_found_wherever_it_stands(train, tmp_path):
    rng, rows = random.Random(0), []
    for label in ["anger", "neutral"] * 100:  # as long as a passage, with the cue anywhere in it
        words = [CUES["anger"]] * rng.randint(1, 4) if label == "anger" else []
        words += rng.choices(FILLER, k=19 - len(words))
        rows.append({"text": " ".join(rng.sample(words, len(words))), "label": label})
    data = write_csv(tmp_path / "in.csv", rows)
    easy = {"learning_rate": 1e-3, "train_embeddings": True, "pooling": "max", "dropout": 0, "encoder_dropout": 0}
    train(data=data, num_train_epochs=8, row_tokens=200, layout="utterance", max_tokens=24, save_strategy="no", **easy)
    recognizer = emoberta_cnn.load(tmp_path / "out", engine="torch")
    calm = ["the box was here today"] * 30
    assert not recognizer.predict([" ".join(calm)])[0].upset
    for place in (0, 15, 30):
        text = " ".join([*calm[:place], f"the box was {CUES['anger']} today " * 6, *calm[place:]])
        assert recognizer.predict([text])[0].upset and recognizer.live().add(text).upset


def test_asking_to_truncate_gives_one_sequence_and_the_bare_model_takes_either(pair):
    model, tokenizer = pair
    whole, cut = (tokenizer("late box " * 99, truncation=wish, return_tensors="pt") for wish in (None, True))
    assert cut.input_ids.shape[1] == 64 < whole.input_ids.shape[1]
    torch.testing.assert_close(model.emoberta(**whole).pooler_output, model.emoberta(**cut).pooler_output)


@pytest.mark.parametrize("whole_turns", [True, False])
def test_a_flood_of_emoji_takes_little_memory_and_work(backbones, whole_turns):
    model, tokenizer = make_model(backbones["roberta"], whole_turns=whole_turns)
    flood = "😀😡🎉😭" * 50_000
    tracemalloc.start()
    chunks = list(tokenizer.chunks([Turn(0, 0, None, flood)]))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 30e6 and len(chunks) < 3
    assert recognizer_of(model, tokenizer).predict([flood])[0].cut is not whole_turns
