import hashlib
import json
import zipfile
from collections import Counter
from dataclasses import replace

import pytest
from tiny import read_csv, ticket_rows, write_csv

import emoberta_cnn
from emoberta_cnn.data.corpora import download, voted
from emoberta_cnn.data.corpora.credits import EKMAN
from emoberta_cnn.data.corpora.files import FILES
from emoberta_cnn.data.leaks import drop_leaks
from emoberta_cnn.data.loading import load_data
from emoberta_cnn.data.options import ReadOptions
from emoberta_cnn.data.table import column, is_multi_label, make_table, shared_votes, turn_weights
from emoberta_cnn.training.mixture import prepare_parts, read_parts
from emoberta_cnn.training.recipe import load_recipe

EMOCONTEXT = 'id\tturn1\tturn2\tturn3\tlabel\n0\t"hi\tNA\tNone\tothers\n1\ta\tb\tc\tangry\n'


@pytest.fixture
def pin(monkeypatch):
    """Makes a file of ours the test split of a corpus."""

    def run(name, path):
        splits = {"test": {path.name: hashlib.sha256(path.read_bytes()).hexdigest()}}
        monkeypatch.setitem(FILES, name, replace(FILES[name], location=".", splits=splits))

    return run


def test_a_download_is_checked_and_cached(pin, tmp_path, monkeypatch):
    monkeypatch.setattr(download, "HOST", tmp_path.as_uri())
    path = tmp_path / "test.tsv"
    path.write_text('"Wow\t6\tid1\nHm\t3,4\tid2\n')
    pin("goemotions", path)
    good = path.read_bytes()
    path.write_text("tampered")
    with pytest.raises(emoberta_cnn.InputError, match="checksum"):
        load_data("goemotions").table("test")
    path.write_bytes(good)
    load_data("goemotions").table("test")
    path.unlink()
    table = load_data("goemotions").table("test")
    assert (column(table, "text"), column(table, "label")) == (['"Wow', "Hm"], ["surprise", None])


def test_emocontext_from_a_folder_with_its_official_metric(pin, model_dir, tmp_path):
    (tmp_path / "test.txt").write_text(EMOCONTEXT)
    for name in ("emocontext", "emocontext-3"):
        pin(name, tmp_path / "test.txt")
    table = load_data(tmp_path).table("test")
    assert column(table, "text")[:3] == ['"hi', "NA", "None"] and column(table, "label") == [
        None,
        None,
        "others",
        None,
        None,
        "angry",
    ]
    assert column(load_data("emocontext-3", ReadOptions(corpora=str(tmp_path))).table("test"), "text") == [
        "a",
        "b",
        "c",
    ]
    scores = emoberta_cnn.evaluate(tmp_path, model_dir)
    assert (scores["official"], scores["missing_labels"], list(scores["per_class"])) == (
        "micro_f1",
        [],
        ["angry", "happy", "others"],
    )


def test_dailydialog_leaves_a_misaligned_dialogue_unlabelled(pin, tmp_path):
    with zipfile.ZipFile(tmp_path / "test.zip", "w") as archive:
        archive.writestr("test/dialogues_test.txt", "Hi . __eou__ Yay ! __eou__\nA __eou__ B __eou__\n")
        archive.writestr("test/dialogues_emotion_test.txt", "0 4 \n1 \n")
    pin("dailydialog", tmp_path / "test.zip")
    assert column(load_data(tmp_path).table("test"), "label") == ["none", "happiness", None, None]


def table(**chats):
    return make_table({"conversation": name, "text": text} for name, texts in chats.items() for text in texts)


def test_leaks_are_found_however_they_are_spelled_but_stock_phrases_are_none():
    greeting, story = (
        "Thank you for calling, how can I help you today?",
        "It's been three weeks and my parcel is still not here.",
    )
    held = table(a=["Yes."], b=[greeting, story, "Let me look."], c=["I waited up all night for that call"])
    train = table(
        short=["Yes."],
        respelled=[greeting, story.upper().replace("'", " \u2019 "), "let me look"],
        inside=["Hello", "I waited up all night for that call!", "Oh dear, tell me all about it"],
        **{f"stock{number}": [greeting, f"Order {number}", "Let me look."] for number in range(6)},
    )
    kept, dropped = drop_leaks(train, [held])
    assert dropped == 2 and set(column(kept, "conversation")) == {"short", *(f"stock{number}" for number in range(6))}


def test_a_leak_through_augmented_copies_or_another_source_is_dropped(tmp_path):
    rows = list(ticket_rows(12))
    emoberta_cnn.augment(
        write_csv(tmp_path / "other.csv", rows), tmp_path / "other", method=["typo"], balance="40", judge="none"
    )
    write_csv(tmp_path / "train.csv", ticket_rows(5, seed=1))
    write_csv(tmp_path / "dev.csv", ticket_rows(5, seed=2))
    write_csv(tmp_path / "test.csv", (row for row in rows if row["ticket_id"] == "t0"))
    recipe = load_recipe(data=[tmp_path, {"source": tmp_path / "other", "dev": False}])
    own, other = prepare_parts(read_parts(recipe), recipe, 0)
    assert own.leaks == 0 and other.leaks > 1
    assert "t0" not in column(other.train, "conversation") + column(other.train, "source_conversation")


def test_maia_is_in_english_and_labels_only_the_customer(tmp_path, monkeypatch):
    def turn(floor, codes):
        return {"floor": floor, "Emotion": codes, "text_mt": ["mt"] * len(codes), "text_src": ["src"] * len(codes)}

    chats = [{"id": name, "turns": [turn("inbound", [5, 7]), turn("outbound", [0])]} for name in "abc"]
    files = {"chats.json": chats, "ids.json": {"train": ["a"], "val": ["b"], "test": ["c"]}}
    for name, content in files.items():
        (tmp_path / name).write_text(json.dumps(content))
    pins = {name: download.checksum(tmp_path / name) for name in files}
    monkeypatch.setitem(FILES, "maia", replace(FILES["maia"], splits={"dev": pins, "test": pins}))
    data = load_data("maia", ReadOptions(corpora=str(tmp_path)))
    assert set(column(data.table("dev"), "conversation")) == {"a", "b"}
    assert [tuple(row.values()) for row in data.table("test")] == [
        ("c", "customer", "mt", "frustration"),
        ("c", "customer", "mt", None),
        ("c", "agent", "src", None),
    ]
    monkeypatch.setitem(FILES, "maia-original", replace(FILES["maia-original"], splits={"test": pins}))
    original = load_data("maia-original", ReadOptions(corpora=str(tmp_path))).table("test")
    assert column(original, "text") == ["src", "src", "mt"]


@pytest.mark.parametrize(
    ("name", "lines", "second"),
    [
        ("brighter", 'id,text,anger,joy,sadness\ndeu_1,"Ach,\nnein",1,0,1\ndeu_2,Montag,0,0,0\n', {"neutral": 1}),
        ("xed", "Non !\t1, 2, 6\nOn y va ?\t2, 8\nBravo\t5\n", {"joy": 1}),
    ],
)
def test_several_labels_can_share_one_vote(name, lines, second, pin, tmp_path):
    (tmp_path / "texts").write_text(lines)
    pin(name, tmp_path / "texts")
    several = load_data(name, ReadOptions(corpora=str(tmp_path))).table("test")
    shared = shared_votes(several)
    assert is_multi_label(several) and not is_multi_label(shared)
    assert list(turn_weights(shared)) == [{"anger": 1, "sadness": 1}, second]


def test_votes_are_joined_to_their_text_without_nicknames_or_links(tmp_path, monkeypatch):
    monkeypatch.setattr(voted, "VOTES", tmp_path)
    monkeypatch.setattr(voted, "SOURCES", {"ubuntu": voted.SOURCES["ubuntu"]._replace(location=".")})
    monkeypatch.setattr(download, "HOST", tmp_path.as_uri())
    (tmp_path / "log.txt").write_text(
        "[01:02] <ana|x> see http://a.b/c\n=== bo has joined\n[01:03] <bo> Ana|x: no luck\n"
    )
    (tmp_path / "ubuntu.csv").write_text(
        f"path,place,conversation,speaker,{','.join(EKMAN)}\nlog.txt,0,1,asker,,,,,,,\nlog.txt,2,1,helper,0,0,0,0,4,6,0\n"
    )
    chats = load_data("help-chats").table("all")
    assert column(chats, "text") == ["see URL", "no luck"]
    assert list(turn_weights(chats)) == [{}, {"neutral": 4, "sadness": 6}]


def test_the_bundled_votes_are_whole_and_hold_no_outside_text():
    rows = [row for name in voted.SOURCES for row in read_csv(voted.VOTES / f"{name}.csv")]
    totals = Counter(sum(int(row[label] or 0) for label in EKMAN) for row in rows)
    assert totals.keys() == {0, 10} and totals[10] >= 25_000 and not any("text" in row for row in rows)
    for name in ("written-chats", "translated-chats"):
        assert {sum(own.values()) for own in turn_weights(load_data(name).table("all"))} == {10}
