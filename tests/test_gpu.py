"""What only a CUDA GPU can show. Half precision rounds, so scores agree to two places rather than four."""

from functools import partial

import numpy as np
import pytest
import torch
import transformers
from safetensors.torch import load_file
from test_invariants import SETUPS
from tiny import WORDS, make_model, recognizer_of, save_model, scores, ticket_rows, write_csv

import emoberta_cnn
from emoberta_cnn.training.trainer import TurnTrainer

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")

CHATS = [
    [{"speaker": row["author"], "text": row["message"]} for row in ticket_rows(size, seed=size)] for size in (1, 3, 9)
]
CHATS[1].append({"speaker": "Ana", "text": " ".join(WORDS * 9)})  # longer than the encoder takes


def close(one, other):
    np.testing.assert_allclose(one, other, atol=0.01, rtol=0)


@pytest.mark.parametrize(("kind", "settings"), SETUPS, ids=str)
def test_batches_and_live_chats_in_fp16_stay_near_the_cpu(backbones, tmp_path, kind, settings):
    pair = make_model(backbones[kind], **settings)
    recognizer = emoberta_cnn.load(save_model(pair, tmp_path))
    model = recognizer.scorer.engine.model
    assert (model.device.type, model.dtype) == ("cuda", torch.float16)
    for chat, batch in zip(CHATS, recognizer.predict_many(CHATS), strict=True):
        expected, live = scores(recognizer_of(*pair).predict(chat)), recognizer.live()
        close(scores(batch), expected)
        close(scores(live.add(**turn) for turn in chat), expected)


@pytest.mark.parametrize("dtype", [torch.float32, torch.float16])
def test_the_stock_pipeline_stays_near_the_cpu(backbones, dtype):
    model, tokenizer = make_model(backbones["roberta"])
    texts = [turn["text"] for turn in CHATS[1]] + WORDS

    def run(device):
        pipeline = transformers.pipeline("text-classification", model, tokenizer=tokenizer, device=device)
        answers = pipeline(texts, batch_size=8, top_k=None)
        return [[each["score"] for each in sorted(own, key=lambda each: each["label"])] for own in answers]

    expected = run("cpu")
    model.to(dtype)
    close(run("cuda"), expected)


def test_prediction_avoids_the_attention_that_compiles_for_each_shape(backbones):
    model, tokenizer = make_model(backbones["roberta"])
    allowed, inputs = [], tokenizer(WORDS[0], return_tensors="pt").to("cuda")
    model.emoberta.backbone.register_forward_hook(lambda *_: allowed.append(torch.backends.cuda.cudnn_sdp_enabled()))
    with torch.no_grad():
        model.cuda()(**inputs)
    model(**inputs)
    assert allowed == [False, True]


@pytest.fixture
def train(train, backbones, tmp_path):
    data = write_csv(tmp_path / "tickets.csv", ticket_rows(160))
    return partial(train, data=data, backbone=backbones["bert"], use_cpu=False, num_train_epochs=6, patience=0)


@pytest.mark.parametrize("lora_rank", [0, 8])
@pytest.mark.parametrize(("flags", "dtype"), [({}, torch.bfloat16), ({"fp16": True}, torch.float16)])
def test_training_in_half_precision_resumes_and_saves_fp32(train, tmp_path, monkeypatch, lora_rank, flags, dtype):
    settings = {"lora_rank": lora_rank, **flags}
    step, seen, killed = TurnTrainer.training_step, set(), []

    def watched(trainer, model, *args):
        if trainer.state.epoch > 1.5 and not killed:
            killed.append(True)
            raise KeyboardInterrupt
        with trainer.model.classifier.register_forward_hook(lambda _, __, out: seen.add((out.device.type, out.dtype))):
            return step(trainer, model, *args)

    monkeypatch.setattr(TurnTrainer, "training_step", watched)
    with pytest.raises(KeyboardInterrupt):
        train(**settings)
    train(**settings)
    assert seen == {("cuda", dtype)}
    assert {each.dtype for each in load_file(tmp_path / "out/model.safetensors").values()} == {torch.float32}
    assert has_learnt(tmp_path / "out")


def test_the_last_layer_is_fitted_and_a_teacher_is_followed(train, tickets, tmp_path):
    train("teacher")
    train("student", teacher=str(tmp_path / "teacher"))
    emoberta_cnn.train(data=tickets, backbone=str(tmp_path / "student"), tune="last-layer", output_dir=tmp_path / "out")
    assert has_learnt(tmp_path / "out")


def test_a_masked_model_makes_copies(backbones, tickets, tmp_path):
    torch.cuda.reset_peak_memory_stats()
    held = torch.cuda.memory_allocated()
    settings = {"mask_model": backbones["bert"], "balance": "majority", "judge": "none"}
    emoberta_cnn.augment(tickets, tmp_path / "out", **settings)
    assert torch.cuda.max_memory_allocated() > held and list((tmp_path / "out").rglob("*.parquet"))


def has_learnt(folder):
    """Whether it labels unseen chats on the CPU. The commonest label alone would score 0.3."""
    unseen = write_csv(folder.parent / "unseen.csv", ticket_rows(seed=9))
    return emoberta_cnn.evaluate(unseen, folder, engine="torch", device="cpu", compare="none")["weighted_f1"] > 0.7
