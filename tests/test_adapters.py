"""PEFT adapters of our models, made as docs/hub.md says."""

import json
import re

import numpy as np
import pytest
import torch
from peft import LoraConfig, get_peft_model
from tiny import ROOT, WORDS, make_model, read_csv, save_model, scores

import emoberta_cnn
from emoberta_cnn.models.loading import load_model
from modeling_emoberta_cnn import EmoBertaCnnForSequenceClassification, EmoBertaCnnModel

TEXT = " ".join(WORDS)


def documented_targets(kind):
    manual = (ROOT / "docs/hub.md").read_text(encoding="utf-8")
    return json.loads(re.search(rf"^\|.*\b{kind}\b.*\| `(\[.*\])` \|$", manual, re.I | re.M)[1])


def save_adapter(
    base, folder, targets="all-linear", task="SEQ_CLS", kind=EmoBertaCnnForSequenceClassification, **labels
):
    model = kind.from_pretrained(base, ignore_mismatched_sizes=True, **labels)
    model = get_peft_model(model, LoraConfig(task_type=task, r=2, target_modules=targets))
    for parameter in model.parameters():
        if parameter.requires_grad:
            torch.nn.init.normal_(parameter, std=0.1)
    model.save_pretrained(folder)
    return model.eval()


def stock_scores(model, base):
    return model(**load_model(base)[1](TEXT, return_tensors="pt")).logits.softmax(-1).detach()


def our_scores(name, engine="torch"):
    return scores(emoberta_cnn.load(name, engine=engine, device="cpu").predict([TEXT]))


@pytest.mark.parametrize("kind", ["roberta", "distilbert", "modernbert"])
def test_an_adapter_on_the_documented_modules_scores_as_it_does_in_peft(backbones, tmp_path, kind):
    base = save_model(make_model(backbones[kind]), tmp_path / "base")
    model = save_adapter(base, tmp_path / "adapter", documented_targets(kind))
    linears = [name for name, each in model.emoberta.backbone.named_modules() if type(each) is torch.nn.Linear]
    assert all("lora_" in name or name.endswith("base_layer") for name in linears)
    np.testing.assert_allclose(our_scores(tmp_path / "adapter"), stock_scores(model, base), atol=1e-4)
    assert abs(our_scores(tmp_path / "adapter") - our_scores(base)).max() > 1e-2


def test_the_commands_take_an_adapter_and_notice_a_changed_base(cli, train, backbones, tickets, tmp_path):
    base, adapter = save_model(make_model(backbones["bert"]), tmp_path / "base"), tmp_path / "adapter"
    expected = stock_scores(save_adapter(base, adapter), base)
    assert cli("predict", tickets, "--model", adapter, "-o", tmp_path / "out.csv")[0] == 0
    assert all(row["emotion"] for row in read_csv(tmp_path / "out.csv"))
    assert cli("export", adapter, tmp_path / "whole")[0] == 0
    for name in (adapter, tmp_path / "whole"):
        np.testing.assert_allclose(our_scores(name, "onnx"), expected, atol=1e-4)
    assert not any(str(tmp_path) in path.read_text() for path in (tmp_path / "whole").glob("*.json"))

    train(backbone=adapter, max_steps=3, save_strategy="no", num_filters=8)
    before, after = (load_model(name)[0].emoberta.head.projection.weight for name in (adapter, tmp_path / "out"))
    assert 0 < (after - before).abs().max() < 0.05

    save_model(make_model(backbones["bert"], speakers="none"), base)
    assert abs(our_scores(adapter, "onnx") - expected.numpy()).max() > 1e-3


def test_new_labels_come_from_a_config_beside_the_adapter(model_dir, tmp_path):
    model = save_adapter(model_dir, tmp_path, id2label={0: "calm", 1: "upset"}, label2id={"calm": 0, "upset": 1})
    with pytest.raises(emoberta_cnn.InputError, match=r"config\.json beside it"):
        load_model(tmp_path)
    model.config.save_pretrained(tmp_path)
    assert emoberta_cnn.load(tmp_path, engine="torch").labels == ["calm", "upset"]
    np.testing.assert_allclose(our_scores(tmp_path), stock_scores(model, model_dir), atol=1e-4)


def test_an_adapter_that_would_not_apply_is_refused(backbones, model_dir, tmp_path):
    save_adapter(model_dir, tmp_path, ["query"], None, EmoBertaCnnModel)
    with pytest.raises(emoberta_cnn.InputError, match="does not fit"):
        load_model(tmp_path)
    path = tmp_path / "adapter_config.json"
    for base, message in (
        (None, "names no base"),
        (str(tmp_path / "gone"), "cannot find"),
        (backbones["bert"], "not a whole EmoBERTa-CNN"),
        (str(tmp_path), "not a whole EmoBERTa-CNN"),
    ):
        path.write_text(json.dumps(json.loads(path.read_text()) | {"base_model_name_or_path": base}))
        with pytest.raises(emoberta_cnn.InputError, match=message):
            load_model(tmp_path)


def test_an_adapter_and_its_base_come_from_the_hub(model_dir, tmp_path, monkeypatch):
    expected = stock_scores(save_adapter(model_dir, tmp_path), model_dir)
    path, repos = tmp_path / "adapter_config.json", {("me/adapter", None): tmp_path, ("me/base", "v1"): model_dir}
    path.write_text(json.dumps(json.loads(path.read_text()) | {"base_model_name_or_path": "me/base", "revision": "v1"}))
    monkeypatch.setattr("huggingface_hub.snapshot_download", lambda name, revision, **_: repos[name, revision])
    np.testing.assert_allclose(our_scores("me/adapter"), expected, atol=1e-4)
