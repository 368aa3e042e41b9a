import re
from collections import Counter
from random import Random

import numpy as np
import pytest
import transformers
from datasets import load_dataset
from hypothesis import given
from hypothesis import strategies as st
from tiny import LABELS, ROOT, WORDS, scores, ticket_rows, write_csv

import emoberta_cnn
from emoberta_cnn.augmentation import edits
from emoberta_cnn.augmentation.balance import balance, target_sizes
from emoberta_cnn.augmentation.contextual import Contextual
from emoberta_cnn.augmentation.options import AugmentOptions
from emoberta_cnn.augmentation.translation import BackTranslation
from emoberta_cnn.augmentation.words import Lexicon
from emoberta_cnn.data.loading import load_data
from emoberta_cnn.data.splits import hold_out
from emoberta_cnn.data.table import column, conversations, make_table
from emoberta_cnn.models.scheme import LabelScheme
from emoberta_cnn.models.store import resolve
from emoberta_cnn.training.mixture import prepare_parts, read_parts
from emoberta_cnn.training.recipe import load_recipe
from emoberta_cnn.training.targets import part_targets

KEPT = [
    "not",
    "Never",
    "can't",
    "don\u2019t",
    "won\x92t",
    "Priya",
    "ana",
    "café",
    "😡",
    "👍🏽",
    "www.a.org/the",
    "[MASK]",
    "<s>",
    "42",
]
ORDINARY = [word for word in WORDS if word != "not"]
LEXICON = Lexicon([" ".join(WORDS), "mask s"], ["Ana"], share=0.5)
messages = st.lists(
    st.tuples(st.sampled_from([*ORDINARY, *KEPT]), st.sampled_from([" ", "  ", ", ", "!\n", "… ", "\t"])),
    min_size=1,
    max_size=10,
).map(lambda pairs: "".join(word + gap for word, gap in pairs))


@pytest.fixture(autouse=True)
def thesaurus(monkeypatch):
    class Thesaurus:
        def predict(self, word):
            return [word, "thing", "never", "Paris", "two_words", "stuff"]

    monkeypatch.setattr(edits, "_wordnet", Thesaurus)
    edits._synonyms.cache_clear()


@pytest.fixture(scope="module", params=[*edits.EDITS, "roberta", "bert"])
def vary(request, backbones):
    if request.param in edits.EDITS:
        return lambda text, rng: edits.EDITS[request.param](text, LEXICON, rng)
    method = Contextual(AugmentOptions(mask_model=backbones[request.param]), LEXICON)
    return lambda text, rng: method([text], rng, lambda _: None)[0]


def test_a_masked_model_and_the_next_model_load_quietly(backbones, model_dir, caplog):
    Contextual(AugmentOptions(mask_model=backbones["bert"]), LEXICON)
    with caplog.at_level("WARNING", "transformers"):
        emoberta_cnn.load(model_dir, engine="torch", device="cpu")
    assert "sharded" not in caplog.text


@given(messages, st.integers(0, 99))
def test_only_ordinary_words_change_and_the_rest_stays_byte_for_byte(vary, text, seed):
    new = vary(text, Random(seed))
    # Each ordinary word may become another, gain one after it, or go with its space.
    pieces = re.split(rf"( ?(?<![/\w])(?:{'|'.join(ORDINARY)})\b|(?<=\[)MASK|(?<=<)s)", text)
    words = [rf"(?:{' ' * piece.startswith(' ')}[A-Za-z]+(?: [a-z]+)?)?" for piece in pieces]
    assert re.fullmatch("".join(words[i] if i % 2 else re.escape(piece) for i, piece in enumerate(pieces)), new)
    assert new.strip() and len(re.findall(r"\b(?:not|never)\b", new, re.I)) == len(
        re.findall(r"\b(?:not|never)\b", text, re.I)
    )


def test_each_method_does_change_a_plain_turn(vary):
    text = "the parcel came late today and the box was awful"
    assert any(vary(text, Random(seed)) != text for seed in range(5))


MELD = {"neutral": 4710, "joy": 1743, "surprise": 1205, "anger": 1109, "sadness": 683, "disgust": 271, "fear": 268}


@pytest.mark.parametrize(
    ("target", "size"), [("majority", 4710), ("Joy", 1743), ("anger", 1109), ("mean", 1427), ("12", 12)]
)
def test_meld_s_counts_give_the_paper_s_sizes(target, size):
    assert target_sizes(MELD, target) == dict.fromkeys(MELD, size)


def test_by_default_rare_labels_grow_and_no_turn_loses_its_label(tmp_path):
    sizes = {"neutral": 40, "joy": 18, "anger": 10, "fear": 2}
    rows = [{"text": f"the {label} box came late {n}", "label": label} for label in sizes for n in range(sizes[label])]
    info = emoberta_cnn.augment(write_csv(tmp_path / "in.csv", rows), tmp_path / "out", method="swap", judge="none")
    assert info["splits"]["train"]["labels"] == sizes | {"anger": 18, "fear": 6} and info["config"] == "balanced-rare"
    assert set(column(load_data(tmp_path / "out").table("train"), "method")) == {None, "swap"}


def test_data_with_no_rare_label_stays_as_it_is_and_trains(cli, backbones, tmp_path):
    rows = [{"text": f"the {label} box came late {n}", "label": label} for label in LABELS for n in range(10)]
    code, _, errors = cli("augment", write_csv(tmp_path / "in.csv", rows), "-o", tmp_path / "out", "--judge", "none")
    assert code == 0 and "nothing to add" in errors and len(load_data(tmp_path / "out").table("train")) == len(rows)
    emoberta_cnn.train(data=tmp_path / "out", backbone=backbones["bert"], max_steps=1, output_dir=tmp_path / "model")
    assert emoberta_cnn.load(tmp_path / "model", engine="torch").labels == LABELS


def test_balancing_keeps_context_and_names_each_source(tickets):
    table = load_data(tickets).table("all")
    options = AugmentOptions(balance="mean", method=["swap", "typo"], judge="none")
    balanced = balance(table, options)
    counts = Counter(filter(None, column(balanced, "label")))
    assert set(counts) == set(LABELS) and len(set(counts.values())) == 1
    assert column(balanced, "text")[: len(table)] == column(table, "text")
    assert set(column(balanced, "method")) == {None, "swap", "typo", "sampled away"}

    originals = {rows[0]["conversation"]: rows for rows in conversations(table)}
    for rows in (rows for rows in conversations(balanced) if rows[0]["source_conversation"]):
        (copy,) = [row for row in rows if row["label"]]
        source = originals[copy["source_conversation"]]
        turn = int(copy["source_turn"]) - 1
        assert rows[turn] is copy and copy["label"] == source[turn]["label"] and copy["text"] != source[turn]["text"]
        assert [row["text"] for row in rows[:turn]] == [row["text"] for row in source[:turn]]

    assert balance(table, options).to_dict() == balanced.to_dict()
    assert (
        balance(table, AugmentOptions(balance="mean", method=["swap", "typo"], judge="none", seed=1)).to_dict()
        != balanced.to_dict()
    )
    train, dev = hold_out(balanced, 0.5, 0)
    assert set(column(dev, "conversation")).isdisjoint(column(train, "source_conversation"))
    assert set(column(dev, "method")) <= {None, "sampled away"}


def test_a_turn_is_copied_unchanged_only_when_nothing_else_is_possible():
    rows = [("No!", "a"), ("late box", "a"), ("😡", "b")]
    table = make_table({"conversation": text, "text": text, "label": label} for text, label in rows)
    copies = balance(table, AugmentOptions(balance="4", method=["swap"], judge="none")).to_list()[3:]
    assert {(row["text"], row["method"]) for row in copies} == {("box late", "swap"), ("😡", "copy")}


def test_the_command_balances_train_alone_unless_asked(cli, refused, bundled, backbones, tmp_path):
    for seed, split in enumerate(("train", "validation", "test")):
        write_csv(tmp_path / f"{split}.csv", ticket_rows(20, seed))
    words = ("augment", tmp_path, "-o", tmp_path / "out", "--mask-model", backbones["bert"], "--balance", 30)
    assert "train: anger 30, joy 30, neutral 30" in cli(*words, "--test-balance", "majority")[1]
    written, original = load_data(tmp_path / "out"), load_data(tmp_path)
    assert sorted(written.loaders) == ["dev", "test", "test_balanced", "train"]
    assert all(column(written.table("dev"), name) == column(original.table("dev"), name) for name in ("text", "label"))
    assert load_dataset(str(tmp_path / "out"), cache_dir=tmp_path / "cache")["train"].features["label"].names == LABELS
    assert "already exists" in refused(*words)
    assert "cannot balance to 'most'" in refused("augment", tmp_path, "-o", tmp_path / "other", "--balance", "most")
    with pytest.raises(emoberta_cnn.InputError, match="already augmented"):
        emoberta_cnn.augment(tmp_path / "out", tmp_path / "twice")


def test_a_format_1_data_set_still_opens_whole():
    data = load_data(ROOT / "tests/released/data-1")
    table = data.table("train")
    assert Counter(filter(None, column(table, "label"))) == dict.fromkeys(LABELS, 5)
    assert "swap" in column(table, "method") and data.info["config"] == "balanced-5"


def test_a_round_trip_that_loses_a_negation_or_a_name_is_dropped(monkeypatch):
    method = BackTranslation.__new__(BackTranslation)
    method.lexicon = LEXICON
    trips = {
        "it was not great": "it was fine",
        "ask Priya today": "ask her today",
        "the box came late 😡": "the box was late",
    }
    monkeypatch.setattr(method, "_round_trip", lambda texts: list(map(trips.get, texts)))
    assert method(list(trips), Random(0), lambda _: None) == [
        "it was not great",
        "ask Priya today",
        "the box was late 😡",
    ]


def test_back_translation_starts_no_process(backbones, tmp_path, monkeypatch):
    tokenizer = transformers.AutoTokenizer.from_pretrained(backbones["roberta"])
    sizes = {"d_model": 8, "d_kv": 4, "d_ff": 8, "num_layers": 1, "num_heads": 2, "decoder_start_token_id": 1}
    transformers.T5ForConditionalGeneration(transformers.T5Config(vocab_size=len(tokenizer), **sizes)).save_pretrained(
        tmp_path
    )
    tokenizer.save_pretrained(tmp_path)
    monkeypatch.setattr("multiprocessing.Process.start", None)
    monkeypatch.setattr("os.fork", None)
    method = BackTranslation(AugmentOptions(translators=[str(tmp_path)]), LEXICON)
    assert len(method._round_trip(["the box came late", "great"])) == 2


def test_a_copy_that_reads_differently_is_not_kept(tickets, model_dir, recognizer, monkeypatch):
    monkeypatch.setattr("emoberta_cnn.augmentation.judge.DRIFT", 0.02)

    def largest_drift(judge):
        rows = balance(load_data(tickets).table("all"), AugmentOptions(method=["delete"], judge=judge)).to_list()
        pairs = [(row["source_text"], row["text"]) for row in rows if row["method"] == "delete"]
        return max(
            np.abs(np.subtract(*(scores(recognizer.predict([text])) for text in pair))).sum() / 2 for pair in pairs
        )

    assert largest_drift(str(model_dir)) < 0.0201 < largest_drift("none")


def test_a_teacher_does_not_undo_the_balance(tickets, model_dir):
    recipe = load_recipe(data=tickets, balance="mean", method=["swap"], judge="none", teacher_engine="torch")
    (part,) = prepare_parts(read_parts(recipe), recipe, 0)
    targets = part_targets(part, LabelScheme(LABELS, []), recipe, resolve(model_dir), "cpu")
    for row, target in zip(part.train.to_list(), targets, strict=True):
        was_unlabelled = row["speaker"] == "Agent" and not row["source_conversation"]
        assert target.any() == bool(row["label"] or was_unlabelled)


def test_one_conversation_is_augmented_and_trained_on(tmp_path):
    rows = [row | {"ticket_id": "one"} for row in ticket_rows(15)]
    emoberta_cnn.augment(write_csv(tmp_path / "in.csv", rows), tmp_path / "more", method=["swap"], judge="none")
    recipe = load_recipe(data=tmp_path / "more")
    (part,) = prepare_parts(read_parts(recipe), recipe, 0)
    sources = {int(number) for number in column(part.train, "source_turn") if number}
    assert sources and max(sources) <= len(rows) - len(part.dev)


@pytest.mark.parametrize("tune", ["encoder", "last-layer"])
def test_training_on_balanced_data_returns_to_the_true_shares(tune, model_dir, tmp_path):
    rows = [{"text": "box " * (1 + n // 10), "label": "common" if n % 10 else "rare"} for n in range(100)]
    emoberta_cnn.augment(
        write_csv(tmp_path / "in.csv", rows), tmp_path / "even", balance="mean", method=["swap"], judge="none"
    )
    settings = {"learning_rate": 0, "head_learning_rate": 3e-3, "max_steps": 40} if tune == "encoder" else {}

    def share(corrected):
        folder = tmp_path / str(corrected)
        common = {"data": tmp_path / "even", "backbone": model_dir, "calibrate": False, "output_dir": folder}
        emoberta_cnn.train(correct_shares=corrected, **common, **settings)
        return emoberta_cnn.load(folder, engine="torch").predict(["box box box"])[0].scores["rare"]

    assert share(True) < share(False) - 0.15
