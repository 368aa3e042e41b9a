import math

import pytest
from tiny import ticket_rows, write_csv

import emoberta_cnn
from emoberta_cnn.data.corpora.credits import CORPORA
from emoberta_cnn.models.store import BUNDLED, resolve
from emoberta_cnn.training.arguments import make_arguments
from emoberta_cnn.training.recipe import load_recipe, recipe_names
from emoberta_cnn.training.record import public_recipe


@pytest.mark.parametrize("name", recipe_names())
def test_each_recipe_runs_a_few_steps_on_a_tiny_model(name, backbones, model_dir, tmp_path, monkeypatch):
    monkeypatch.setattr("emoberta_cnn.training.finish.draw_curves", lambda *_: None)
    for seed, split in enumerate(("train", "dev")):
        write_csv(tmp_path / f"{split}.csv", ticket_rows(12, seed))
    recipe = load_recipe(name)
    entries = [
        each if isinstance(each, dict) else {"source": each}
        for each in (recipe.data if isinstance(recipe.data, list) else [recipe.data])
    ]
    assert all(each["source"] in CORPORA for each in entries)
    small = {
        "data": [each | {"source": tmp_path} for each in entries],
        "backbone": backbones["bert"],
        "mask_model": backbones["bert"],
        "judge": recipe.judge or str(model_dir),
        "teacher": recipe.teacher and str(model_dir),
        "layers": recipe.layers and [1],
        "frozen_layers": min(recipe.frozen_layers, 1),
        "balance": "20" if str(recipe.balance).isdigit() else recipe.balance,
        "max_tokens": 64,
        "upset_data": recipe.upset_data and str(tmp_path),
        "max_steps": 2,
    }
    record = emoberta_cnn.train(name, output_dir=tmp_path / "out", **small)
    assert record["history"][-1]["step"] == 2 and math.isfinite(record["history"][-1]["train_loss"])


@pytest.mark.parametrize("name", BUNDLED)
def test_a_bundled_model_was_made_by_its_recipe(name, tmp_path):
    recipe, record = load_recipe(name, output_dir=tmp_path, use_cpu=True), resolve(name).run_record
    expected = public_recipe(recipe, make_arguments(recipe))
    del expected["use_cpu"]
    for key in {"backbone", "teacher"} & expected.keys():
        expected[key] = getattr(recipe, key).replace("./runs/", "a local run of the recipe ")
    assert (record["recipe_name"], record["recipe"]) == (name, expected)
    assert [(own["name"], own["repeat"]) for own in record["data"]] == [
        (own["source"], own.get("repeat", 1)) for own in recipe.data
    ]


def test_the_bundled_weights_are_under_60_mb():
    assert sum(path.stat().st_size for name in BUNDLED for path in resolve(name).folder.iterdir()) < 60e6
