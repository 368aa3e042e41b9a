"""The bundled models, on their public backbones."""

import re

import numpy as np
import pytest
from tiny import ROOT, python, read_csv, scores

import emoberta_cnn

pytestmark = pytest.mark.real
EXAMPLE = read_csv(ROOT / "examples/support.csv")
CLEAR = {
    "I'm so happy for you, this is wonderful!": "joy",
    "i hate this stupid thing": "anger",
    "I miss her so much.": "sadness",
    "The train leaves at six.": "neutral",
    "😂😂": "joy",
    "😭": "sadness",
}


@pytest.mark.parametrize("name", ["default", "fast"])
def test_a_bundled_model_labels_clear_cases_and_its_engines_agree(name):
    recognizer = emoberta_cnn.load(name, device="cpu")
    assert [chat[0].emotion for chat in recognizer.predict_many([text] for text in CLEAR)] == list(CLEAR.values())
    whole = scores(recognizer.predict(EXAMPLE * 9))
    np.testing.assert_allclose(scores(recognizer.predict(EXAMPLE)), whole[: len(EXAMPLE)], atol=1e-4)
    exact = scores(emoberta_cnn.load(name, engine="torch", device="cpu").predict(EXAMPLE * 9))
    assert np.abs(whole - exact).max(1).mean() < 0.03


def test_the_default_model_finds_most_hard_lines_and_few_calm_ones():
    """These lines were written apart from the training text."""
    cases = [case for case in read_csv(ROOT / "benchmarks/hard_lines.csv") if case["split"] == "dev"]
    recognizer = emoberta_cnn.load(device="cpu")

    def upset_share(*kinds):
        chosen = (case for case in cases if case["kind"] in kinds)
        chats = ([{"speaker": "A", "text": own["before"]}, {"speaker": "B", "text": own["text"]}] for own in chosen)
        return np.mean([chat[-1].upset for chat in recognizer.predict_many(chats)])

    assert upset_share("polite complaint", "correction") > 0.7 and upset_share("calm") < 0.3


def test_other_languages_get_a_right_answer_unasked():
    lines = {
        "Das ist eine Frechheit, ich bin stinksauer!": ("de", True),
        "Muito obrigada, adorei o presente!": ("pt", False),
        "Мне очень грустно и одиноко.": ("ru", True),
        "火车六点出发。": ("zh", False),
    }
    answers = emoberta_cnn.load("fast", device="cpu").predict_many([text] for text in lines)
    assert [(turn.language, turn.upset) for (turn,) in answers] == list(lines.values())


def test_the_readme_shows_real_output(cli, tmp_path):
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    transcript = cli("predict", ROOT / "examples/support.csv", "--engine", "torch", "--device", "cpu")[1]
    assert all(re.sub(r" +\d+%", "", line) in re.sub(r" +\d+%", "", readme) for line in transcript.splitlines())

    assert cli("export", "default", tmp_path / "emoberta")[0] == 0
    snippet = re.search(r"```python\n(from transformers.*?)```", readme, re.S)[1]
    printed = python("-c", snippet, cwd=tmp_path, HF_MODULES_CACHE=str(tmp_path / "modules"))
    shown, real = (re.findall(r"'label': '(\w+)', 'score': ([\d.]+)", text) for text in (snippet, printed))
    assert shown and [(label, pytest.approx(float(score), abs=1e-3)) for label, score in shown] == [
        (label, float(score)) for label, score in real
    ]


def test_a_slim_export_equals_the_model(cli, tickets, tmp_path):
    backbone = "sentence-transformers/all-MiniLM-L6-v2"
    emoberta_cnn.train(data=tickets, backbone=backbone, lora_rank=4, max_steps=3, output_dir=tmp_path / "run")
    assert cli("export", tmp_path / "run", tmp_path / "slim", "--slim")[0] == 0
    assert sum(each.stat().st_size for each in (tmp_path / "slim").iterdir()) < 5e6
    whole, slim = (emoberta_cnn.load(tmp_path / name, engine="torch", device="cpu") for name in ("run", "slim"))
    np.testing.assert_allclose(scores(slim.predict(EXAMPLE)), scores(whole.predict(EXAMPLE)), atol=1e-3)
