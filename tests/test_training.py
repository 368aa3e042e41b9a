import json

import openpyxl
import pytest
import torch
from safetensors.torch import load_file
from tiny import CUES, LABELS, QUICK, ROOT, ticket_rows, two_processes, write_csv

import emoberta_cnn
from emoberta_cnn.data.table import column, make_table
from emoberta_cnn.evaluation.answers import Answers
from emoberta_cnn.models.loading import load_model
from emoberta_cnn.training.examples import Collator, make_items
from emoberta_cnn.training.mixture import mix, prepare_parts, read_parts
from emoberta_cnn.training.recipe import load_recipe
from emoberta_cnn.training.targets import label_targets
from emoberta_cnn.training.trainer import TurnTrainer


def load_parts(recipe, seed):
    return prepare_parts(read_parts(recipe), recipe, seed)


def weights(folder):
    return load_file(folder / "model.safetensors")


def test_a_workbook_trains_a_plain_encoder(cli, backbones, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Ticket ID", "Author", "Body", "Emotion"])
    for number, row in enumerate(ticket_rows(80)):
        book.active.append([*list(row.values())[:3], f"{row['label'].title()} " if number % 2 else row["label"]])
    book.save(tmp_path / "tickets.xlsx")

    code, output, _ = cli(
        "train",
        "--data",
        tmp_path / "tickets.xlsx",
        "--output-dir",
        tmp_path / "out",
        "--learning_rate",
        "3e-3",
        "--use-cpu",
        "--backbone",
        backbones["bert"],
    )

    assert code == 0 and "majority-class baseline" in output
    (dev,) = json.loads((tmp_path / "out/run.json").read_text())["scores"]
    assert dev["weighted_f1"] > 0.9 > 0.6 > dev["baseline"]["weighted_f1"]
    recognizer = emoberta_cnn.load(tmp_path / "out", engine="torch")
    assert recognizer.labels == LABELS
    assert recognizer.predict([f"the box was {CUES['anger']} today"])[0].emotion == "anger"
    assert (tmp_path / "out/curves.png").read_bytes().startswith(b"\x89PNG")


def test_lora_is_saved_merged_and_scores_as_it_did_in_training(train, backbones, tickets, tmp_path):
    write_csv(tmp_path / "train.csv", ticket_rows())
    write_csv(tmp_path / "dev.csv", ticket_rows(10, seed=1))
    (dev,) = train(data=tmp_path, lora_rank=2)["scores"]
    saved, public = weights(tmp_path / "out"), load_file(f"{backbones['roberta']}/model.safetensors")
    name = "encoder.layer.0.output.dense.weight"
    assert not any("lora" in key for key in saved)
    assert torch.linalg.matrix_rank(saved[f"emoberta.backbone.{name}"] - public[f"roberta.{name}"], atol=1e-5) == 2
    assert emoberta_cnn.evaluate(tmp_path, tmp_path / "out", split="dev", engine="torch")["loss"] == pytest.approx(
        dev["loss"], abs=1e-4
    )


def test_a_second_lora_run_goes_on_with_the_first_one_s_adapters(train, tmp_path):
    train("first", lora_rank=2)
    train(backbone=tmp_path / "first", lora_rank=2, learning_rate=0, head_learning_rate=0, calibrate=False)
    for name in ("model", "lora"):
        torch.testing.assert_close(*(load_file(tmp_path / run / f"{name}.safetensors") for run in ("first", "out")))


def test_the_encoder_and_the_head_have_their_own_rates(train, backbones, tmp_path):
    train(learning_rate=0)
    saved, public = weights(tmp_path / "out"), load_file(f"{backbones['roberta']}/model.safetensors")
    assert all(
        torch.equal(saved[name.replace("roberta", "emoberta.backbone")], each)
        for name, each in public.items()
        if name.startswith("roberta")
    )
    assert saved["classifier.bias"].abs().max() > 0.01


@pytest.mark.parametrize("lora_rank", [0, 2])
def test_a_killed_run_resumes_to_the_same_model(train, tmp_path, monkeypatch, lora_rank):
    settings = {"lora_rank": lora_rank, "num_train_epochs": 3}
    train("whole", **settings)
    step, steps = TurnTrainer.training_step, []

    def dying(trainer, *args):
        if trainer.state.epoch > 1.5:
            raise KeyboardInterrupt
        return step(trainer, *args)

    monkeypatch.setattr(TurnTrainer, "training_step", dying)
    with pytest.raises(KeyboardInterrupt):
        train(**settings)
    assert not (tmp_path / "out/config.json").exists()
    (tmp_path / "out/checkpoint-999").mkdir()  # one that the kill left half written
    (tmp_path / "out/checkpoint-999/trainer_state.json").write_text('{"epoch"')
    with pytest.raises(emoberta_cnn.InputError, match="other data or settings"):
        train(**settings, seed=1)

    monkeypatch.setattr(
        TurnTrainer, "training_step", lambda trainer, *args: steps.append(trainer.state.epoch) or step(trainer, *args)
    )
    train(**settings)
    assert steps[0] == 1
    torch.testing.assert_close(weights(tmp_path / "out"), weights(tmp_path / "whole"), atol=0, rtol=0)


def test_two_processes_and_accumulation_give_the_model_of_one_process(train, backbones, tickets, tmp_path):
    settings = QUICK | {"dropout": 0, "encoder_dropout": 0, "num_train_epochs": 2, "adam_epsilon": 1e-4}
    train("one", per_device_train_batch_size=4, **settings)
    flags = [word for name, value in settings.items() if name != "use_cpu" for word in (f"--{name}", value)]
    common = ("--data", tickets, "--backbone", backbones["roberta"], "--output-dir", tmp_path / "two")
    output = two_processes(ROOT / "train.py", *common, *flags, "--gradient-accumulation-steps", 2)
    assert output.count("labelled turns") == 1
    torch.testing.assert_close(weights(tmp_path / "two"), weights(tmp_path / "one"), atol=1e-4, rtol=0)


@pytest.mark.parametrize("course", [[(0.2, 1), (0.9, 2), (0.3, 1), (0.4, 1)], [(0.9, 2), (0.9, 1), (0.9, 1), (0.9, 3)]])
def test_the_best_epoch_is_kept_and_training_stops_early(course, train, tmp_path, monkeypatch):
    scores, rigged = Answers.scores, ({"weighted_f1": f1, "loss": loss} for f1, loss in course)
    monkeypatch.setattr(Answers, "scores", lambda answers: scores(answers) | next(rigged, {}))
    history = train(num_train_epochs=9, patience=2, row_tokens=0, calibrate=False, save_total_limit=9)["history"]
    steps = [entry["step"] for entry in history if "eval_loss" in entry]
    assert len(steps) == 4
    torch.testing.assert_close(weights(tmp_path / "out"), weights(tmp_path / f"out/checkpoint-{steps[1]}"))


def test_class_weights_favour_the_rare_label_only_if_they_are_left_uncorrected(train, tmp_path):
    rows = [{"text": f"box {number}", "label": "rare" if number % 10 == 0 else "common"} for number in range(200)]
    data = write_csv(tmp_path / "rows.csv", rows)
    shares = []
    for name, weighted, corrected in (("plain", False, True), ("corrected", True, True), ("weighted", True, False)):
        settings = {"class_weights": weighted, "correct_shares": corrected, "save_strategy": "no", "calibrate": False}
        train(name, data=data, learning_rate=0, head_learning_rate=3e-3, **settings)
        shares.append(emoberta_cnn.load(tmp_path / name, engine="torch").predict(["box"])[0].scores["rare"])
    assert max(shares[:2]) < 0.25 < shares[2]


def test_matching_dev_s_shares_moves_the_saved_model_as_reported(train, tmp_path):
    for split, every in (("train", 2), ("dev", 10)):
        rows = ({"text": "box", "label": "common" if number % every else "rare"} for number in range(100))
        write_csv(tmp_path / f"{split}.csv", rows)
    (dev,) = train(data=tmp_path, match_dev_shares=True, learning_rate=0)["scores"]
    assert emoberta_cnn.load(tmp_path / "out").predict(["box"])[0].scores["rare"] == pytest.approx(0.1, abs=0.05)
    assert emoberta_cnn.evaluate(tmp_path, tmp_path / "out", split="dev")["loss"] == pytest.approx(
        dev["loss"], abs=1e-4
    )


def test_each_labelled_turn_is_trained_on_once_with_almost_no_padding(model_dir):
    _, tokenizer = load_model(model_dir)
    table = make_table(
        {"conversation": row["ticket_id"], "text": row["message"], "label": row["label"] or None}
        for row in ticket_rows(300)
    )
    targets = label_targets(table, LABELS)
    batches = [
        Collator(targets, tokenizer.opener, 400)([item]) for item in make_items(table, targets, tokenizer, 400, 1, 0)
    ]
    assert sum(batch["targets"].sum((0, 1)) for batch in batches).tolist() == list(
        map(column(table, "label").count, LABELS)
    )
    assert torch.cat([batch["attention_mask"][0] for batch in batches]).float().mean() > 0.98


def test_sources_mix_with_label_maps_repeats_and_chains(tickets, tmp_path):
    lone = write_csv(
        tmp_path / "lone.csv",
        ({"text": f"Text, number {n}!", "label": "Happy" if n % 2 else "skip"} for n in range(40)),
    )
    entry = {"source": lone, "labels": {"happy": "joy", "skip": None}, "repeat": 2, "chain": 1, "dev": False}
    parts = load_parts(load_recipe(data=[tickets, entry]), 0)
    rows = [row for row in mix(parts, 1, 0)[0].to_list() if row["text"].startswith("text ")]
    assert len(rows) == 80 and [row["label"] for row in rows].count("joy") == 40
    assert len({row["conversation"] for row in rows}) < 40 and not any("!" in row["text"] for row in rows)


def test_a_single_conversation_holds_out_its_end(tmp_path):
    rows = [{"speaker": "Ana", "text": f"turn {number}", "label": LABELS[number % 3]} for number in range(20)]
    (part,) = load_parts(load_recipe(data=write_csv(tmp_path / "chat.csv", rows)), 0)
    assert len(part.train) == 17 and column(part.dev, "text") == ["turn 17", "turn 18", "turn 19"]


def test_a_recipe_takes_flags_on_top(cli, backbones, tickets, tmp_path):
    recipe = tmp_path / "recipe.yaml"
    recipe.write_text(
        f"data: {tickets}\nbackbone: {backbones['bert']}\nlearning_rate: 2e-4\nmax_steps: 50\npooling: max\n"
        "lr_scheduler_type: cosine\nhub_token: secret\n"
    )
    assert cli("train", recipe, "--max-steps=2", "--layout", "window", "-o", tmp_path / "out")[0] == 0
    used = json.loads((tmp_path / "out/run.json").read_text())["recipe"]
    assert [used[name] for name in ("learning_rate", "max_steps", "pooling", "layout")] == [2e-4, 2, "max", "window"]
    card = (tmp_path / "out/README.md").read_text()
    assert "lr_scheduler_type: cosine" in card and "secret" not in card and str(tmp_path) not in card


def test_mistakes_are_refused_before_training(refused, backbones, tickets, tmp_path):
    start = ("train", "--backbone", backbones["bert"], "--data")
    assert "already exists" in refused(*start, tickets, "-o", tickets.parent)
    assert "--lerning-rate" in refused(*start, tickets, "-o", tmp_path / "out", "--lerning-rate", 1)
    assert "--output-dir" in refused(*start, tickets)
    assert "--label-column" in refused(*start, ROOT / "examples/support.csv", "-o", tmp_path / "out")
    assert "no recipe" in refused("train", "nonesuch", "-o", tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_frozen_layers_stay_as_they_were(train, backbones, tmp_path):
    from emoberta_cnn.models.encoders import load_encoder
    from emoberta_cnn.models.loading import load_model

    train(frozen_layers=1, lora_rank=2, max_steps=3)
    before, after = load_encoder(backbones["roberta"])[0], load_model(tmp_path / "out")[0].emoberta.backbone
    pairs = zip(before.encoder.layer, after.encoder.layer, strict=True)
    assert [old.output.dense.weight.equal(new.output.dense.weight) for old, new in pairs] == [True, False]
