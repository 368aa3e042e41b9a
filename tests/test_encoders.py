"""What must work for every family of encoder."""

import json

import numpy as np
import pytest
import torch
import transformers
from tiny import LABELS, WORDS, make_model, recognizer_of, save_model, scores

import emoberta_cnn
from emoberta_cnn.hub.export import export
from emoberta_cnn.inference.torch_engine import TorchEngine
from emoberta_cnn.models.encoders import keep_layers, set_dropout
from emoberta_cnn.models.loading import load_model, new_model
from emoberta_cnn.training.attention import use_plain_attention
from tokenization_emoberta_cnn import Chunk

FAMILIES = ["bert", "distilbert", "modernbert"]


def scores_of(folder, engine="torch"):
    return scores(emoberta_cnn.load(folder, engine=engine, device="cpu").predict(WORDS))


@pytest.mark.parametrize("layers", [[0], [0, 1, 1]], ids=str)
@pytest.mark.parametrize("kind", FAMILIES)
def test_chosen_layers_score_alike_in_training_in_a_live_chat_and_after_saving(backbones, tmp_path, kind, layers):
    model, tokenizer = make_model(backbones[kind])
    whole = scores(recognizer_of(model, tokenizer).predict(WORDS))
    keep_layers(model.emoberta.backbone, layers)
    use_plain_attention(model)
    recognizer = recognizer_of(model, tokenizer)
    expected, chat = scores(recognizer.predict(WORDS)), recognizer.live()
    assert abs(expected - whole).max() > 1e-3
    np.testing.assert_allclose(scores(map(chat.add, WORDS)), expected, atol=1e-4)
    np.testing.assert_allclose(scores_of(save_model((model, tokenizer), tmp_path), "onnx"), expected, atol=1e-4)


@pytest.mark.parametrize("layers", [[1], [0, 1, 0]])
def test_modernbert_s_first_layer_stays_first(backbones, layers):
    with pytest.raises(emoberta_cnn.InputError, match="layer 0"):
        keep_layers(make_model(backbones["modernbert"])[0].emoberta.backbone, layers)


@pytest.mark.parametrize(("states", "attention"), [(0.0, 0.0), (0.3, 0.0), (0.0, 0.3)])
@pytest.mark.parametrize("kind", FAMILIES)
def test_dropout_is_set_as_a_saved_model_will_have_it(backbones, tmp_path, kind, states, attention):
    model, tokenizer = make_model(backbones[kind], dropout=0)
    set_dropout(model.emoberta.backbone, states, attention)
    inputs, passes = tokenizer("the parcel was late", return_tensors="pt"), []
    for each in (load_model(save_model((model, tokenizer), tmp_path))[0], model):
        torch.manual_seed(0)
        passes.append(each.train()(**inputs).logits)
    torch.testing.assert_close(*passes)
    assert torch.allclose(passes[0], model.eval()(**inputs).logits, atol=1e-5) == (states == attention)


@pytest.mark.parametrize("kind", FAMILIES)
def test_a_lora_run_changes_each_linear_layer_and_exports_slim(backbones, train, tmp_path, monkeypatch, kind):
    train(backbone=backbones[kind], lora_rank=2, layers=[0, 1], max_steps=4, save_strategy="no")
    trained, public = (
        load_model(tmp_path / "out")[0].emoberta.backbone,
        make_model(backbones[kind])[0].emoberta.backbone,
    )
    changed = {name for name, each in trained.named_parameters() if not each.equal(public.get_parameter(name))}
    assert changed == {f"{name}.weight" for name, each in public.named_modules() if isinstance(each, torch.nn.Linear)}

    config = tmp_path / "out/config.json"  # the backbone's folder stands in for a Hub repo
    config.write_text(json.dumps(json.loads(config.read_text()) | {"lineage": [backbones[kind]]}))
    monkeypatch.setattr("emoberta_cnn.hub.export.hf_hub_download", lambda repo, name: f"{repo}/{name}")
    export(tmp_path / "out", tmp_path / "slim", as_slim=True)
    np.testing.assert_allclose(scores_of(tmp_path / "slim"), scores_of(tmp_path / "out"), atol=1e-3)


def test_a_long_encoder_s_whole_length_must_be_asked_for(backbones):
    config = make_model(backbones["modernbert"])[0].config
    backbone = config.backbone_config.to_dict() | {"max_position_embeddings": 8192}
    assert [type(config)(backbone, max_tokens=wish).max_tokens for wish in (None, 8192)] == [512, 8192]
    with pytest.raises(ValueError, match="to 8192"):
        type(config)(backbone, max_tokens=8193)


def test_long_rows_go_in_smaller_batches(backbones):
    model, tokenizer = make_model(backbones["modernbert"])
    chunks = [Chunk([tokenizer.opener] + [9] * (length - 1), 1) for length in [200] * 5 + [800] * 2]
    assert [len(rows) for rows, *_ in TorchEngine(model).run(chunks)] == [4, 1, 1, 1]


@pytest.mark.real
@torch.no_grad()
def test_the_real_modernbert_gives_its_own_states():
    name = "answerdotai/ModernBERT-base"
    model, tokenizer = new_model(name, LABELS)
    inputs = tokenizer(" ".join(WORDS * 7), return_tensors="pt")
    assert inputs.input_ids.shape[1] > 1.5 * model.config.backbone_config.sliding_window
    expected = transformers.AutoModel.from_pretrained(name)(**inputs).last_hidden_state
    torch.testing.assert_close(model.eval().emoberta(**inputs).last_hidden_state, expected, atol=1e-3, rtol=0)
