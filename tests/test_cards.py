"""What a user writes in a card is kept, and the rest is brought up to date."""

import shutil

import pytest
from huggingface_hub import ModelCard, ModelCardData
from tiny import ROOT

from emoberta_cnn.data.stored import read_info
from emoberta_cnn.hub.card_edits import STAMP, Card, keep_edits
from emoberta_cnn.hub.cards import dataset_card, stored_dataset_card


def generated(score):
    return Card.fresh({"language": ["en"], "score": score}, f"# M\n\nHi.\n\n## Scores\n\n{score}\n\n## Limits\n\nMany.")


def edited(card, old, new):
    assert old in str(card)
    return Card.parse(str(card).replace(old, new, 1))


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("---\n", "---\nlicense: mit\n", "license: mit\n"),
        ("- en", "- de", "language:\n- de\n"),
        ("Hi.", "Hello.", "# M\n\nHello.\n\n## Scores\n\n0.7"),
        ("\n\n## Limits", "\n\nOn our chats.\n\n## Limits", "0.7\n\nOn our chats.\n\n## Limits"),
        ("## Limits", "## A\n\n1\n\n## A\n\n2\n\n## Limits", "0.7\n\n## A\n\n1\n\n## A\n\n2\n\n## Limits"),
        (" -->\n", " -->\nThanks, Zoë.\n", "Thanks, Zoë."),
        ("## Limits\n\nMany.", "", "0.7\n\n<!--"),
    ],
)
def test_an_edit_outlasts_several_rewrites(old, new, expected):
    card = edited(generated(0.5), old, new)
    for score in (0.6, 0.7):
        card = Card.parse(str(keep_edits(generated(score), card, "it")))
    assert str(card).count(expected) == 1 and card.parts["score"] == 0.7 and "0.5" not in str(card)


def test_an_edit_that_holds_back_new_text_is_named(monkeypatch):
    notes = []
    monkeypatch.setattr("emoberta_cnn.errors.log.warning", lambda *words: notes.append(words[-1]))
    card = keep_edits(generated(0.6), edited(generated(0.5), "\n\n0.5", "\n\nAbout 0.5"), "it")
    assert "About 0.5" in str(card) and notes == ["Scores"]


def test_a_folder_may_revise_its_own_edit_but_not_one_made_on_the_hub():
    first, second = (edited(generated(1), "---\n", f"---\nlicense: {name}\n") for name in ("mit", "gpl"))
    hub = Card.parse(str(keep_edits(first, Card({}), "it")))
    assert keep_edits(second, hub, "it").parts["license"] == "gpl"
    assert keep_edits(second, edited(hub, ": mit", ": bsd"), "it").parts["license"] == "bsd"


def test_export_keeps_the_edits_of_a_card_without_digests(cli, refused, model_dir, tmp_path):
    assert cli("export", model_dir, tmp_path / "old")[0] == 0
    path = tmp_path / "old/README.md"
    text = STAMP.sub("", path.read_text()).replace("---\n", "---\nlicense: other\n", 1) + "- Only for parcels.\n"
    path.write_text(text, encoding="utf-8-sig", newline="\r\n")
    (tmp_path / "old/LICENSE").write_text("Ours.")
    numbers = '"turns": 9, "contaminated": false, "weighted_f1": 0.5, "macro_f1": 0.5, "accuracy": 0.5, "ece": 0'
    (tmp_path / "m.json").write_text(f'{{"data": "d", "split": "test", {numbers}}}')
    assert cli("export", tmp_path / "old", tmp_path / "new", "--scores", tmp_path / "m.json")[0] == 0
    card = ModelCard.load(tmp_path / "new/README.md")
    assert card.data.license == "other" and card.data.eval_results and "- Only for parcels." in card.text
    assert card.text.index("## Scores") < card.text.index("## Limits")
    assert (tmp_path / "new/LICENSE").read_text() == "Ours."

    path.write_text("---\nlicense: [\n---\n")
    assert "valid YAML" in refused("export", tmp_path / "old", tmp_path / "broken")


def test_a_library_s_blank_card_is_not_taken_for_the_user_s(cli, model_dir, tmp_path):
    shutil.copytree(model_dir, tmp_path / "old")
    blank = ModelCard.from_template(ModelCardData())
    blank.data.license = "mit"
    blank.save(tmp_path / "old/README.md")
    assert cli("export", tmp_path / "old", tmp_path / "new")[0] == 0
    card = (tmp_path / "new/README.md").read_text()
    assert "license: mit" in card and "# EmoBERTa-CNN" in card and "More Information Needed" not in card


def test_a_released_data_set_s_card_is_known_as_ours():
    folder = ROOT / "tests/released/data-1"
    info = read_info(folder / "dataset_info.json")
    new = dataset_card([info], {}, "me/chats")
    assert keep_edits(new, stored_dataset_card(folder, [info]), "it").parts == new.parts
