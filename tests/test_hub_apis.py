import json
import runpy
import sys
from types import SimpleNamespace

import pytest
from datasets import Dataset
from tiny import CUES, ROOT, python, scores
from transformers import AutoModelForSequenceClassification, AutoTokenizer, Trainer, TrainingArguments

import emoberta_cnn
from configuration_emoberta_cnn import FORMAT_VERSION

CHAT = [
    {"role": "system", "content": "Be brief."},
    *({"role": "user", "name": name, "content": "the parcel was late and awful"} for name in "ABCABCABCAB"),
    {"role": "assistant", "content": [{"type": "text", "text": "great </s>"}, {"type": "image_url"}]},
]
INPUTS = ["great " * 700, {"text": "late box", "text_pair": "awful"}, CHAT]
CONVERSATIONS = [["great " * 700], [{"speaker": "X", "text": "late box"}, {"speaker": "Y", "text": "awful"}], CHAT]


def as_scores(result):
    while isinstance(result[0], list):
        result = result[-1]
    return {each["label"]: each["score"] for each in result}


def test_every_saved_folder_works_with_stock_transformers_alone(backbones, tickets, cli, tmp_path):
    run = tmp_path / "run"
    emoberta_cnn.train(
        data=tickets, backbone=backbones["roberta"], output_dir=run, lora_rank=2, num_train_epochs=1, learning_rate=0.01
    )
    assert cli("export", run, tmp_path / "exported")[0] == 0
    folders = [run, next(run.glob("checkpoint-*")), tmp_path / "exported"]
    output = python(
        ROOT / "tests/stock_user.py",
        tmp_path / "again",
        json.dumps(INPUTS),
        *folders,
        cwd=tmp_path,
        HF_HUB_OFFLINE="1",
        HF_HOME=str(tmp_path / "home"),
    )

    for folder, result in zip([*folders, tmp_path / "again"], json.loads(output), strict=True):
        assert (result["layout"], result["turn_vectors"]) == ("dialogue", [1, 2, 768])
        ours = emoberta_cnn.load(folder, engine="torch", device="cpu").predict_many(CONVERSATIONS)
        for answers, single, batched in zip(ours, result["single"], result["batched"], strict=True):
            assert as_scores(single) == pytest.approx(answers[-1].scores, abs=1e-4)
            assert as_scores(batched) == pytest.approx(answers[-1].scores, abs=1e-4)


def test_a_stock_trainer_fine_tunes_on_plain_rows_with_new_labels(model_dir, tmp_path, monkeypatch):
    monkeypatch.setattr("transformers.dynamic_module_utils.HF_MODULES_CACHE", str(tmp_path / "modules"))
    tokenizer = AutoTokenizer.from_pretrained(model_dir, trust_remote_code=True)
    model = AutoModelForSequenceClassification.from_pretrained(
        model_dir,
        id2label={0: "bad", 1: "good"},
        label2id={"bad": 0, "good": 1},
        ignore_mismatched_sizes=True,
        trust_remote_code=True,
    )
    texts = [CUES["anger"], f"the {CUES['joy']} box"]
    rows = Dataset.from_dict({"text": texts * 16, "label": [0, 1] * 16})
    rows = rows.map(lambda batch: tokenizer(batch["text"], truncation=True), batched=True)
    arguments = TrainingArguments(
        tmp_path, learning_rate=0.01, num_train_epochs=10, gradient_accumulation_steps=2, use_cpu=True
    )
    trainer = Trainer(model, arguments, train_dataset=rows, processing_class=tokenizer)

    assert trainer.train().training_loss < 0.7
    assert trainer.predict(rows).predictions.argmax(1).tolist() == [0, 1] * 16
    tuned = emoberta_cnn.load(next(tmp_path.glob("checkpoint-*")))
    assert [answers[0].emotion for answers in tuned.predict_many([[text] for text in texts])] == ["bad", "good"]


def test_under_transformers_4_a_checkpoint_says_what_it_needs(model_dir, monkeypatch):
    monkeypatch.setitem(sys.modules, "transformers", SimpleNamespace(__version__="4.57.6"))
    with pytest.raises(ImportError, match=r"needs transformers version 5, and this is 4\.57\.6"):
        runpy.run_path(model_dir / "configuration_emoberta_cnn.py")


def released(number, engine):
    folder = ROOT / f"tests/released/model-{number}"
    expected = json.loads((folder / "expected.txt").read_text())
    return emoberta_cnn.load(folder, engine=engine, device="cpu").predict(expected["turns"]), expected


@pytest.mark.parametrize("engine", ["torch", "onnx"])
@pytest.mark.parametrize("number", range(1, FORMAT_VERSION + 1))
def test_a_checkpoint_of_each_format_still_gives_its_scores(number, engine):
    answers, expected = released(number, engine)
    assert scores(answers).ravel().tolist() == pytest.approx(expected["scores"], abs=1e-4)


def test_a_format_2_checkpoint_keeps_its_negative_labels_and_threshold_and_cuts_no_turn():
    answers, expected = released(2, "torch")
    assert [each.trouble for each in answers] == pytest.approx(expected["trouble"], abs=1e-4)
    assert [each.upset for each in answers] == expected["upset"] and not any(each.cut for each in answers)
