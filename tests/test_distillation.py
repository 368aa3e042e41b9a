import json
from functools import partial

from tiny import ticket_rows, write_csv

import emoberta_cnn
from emoberta_cnn.models.loading import load_model


def test_a_student_learns_from_unlabelled_turns(train, backbones, tmp_path):
    train = partial(train, backbone=backbones["bert"])
    train("teacher", data=write_csv(tmp_path / "many.csv", ticket_rows(120)), num_train_epochs=4, calibrate=False)
    few = write_csv(tmp_path / "few.csv", ticket_rows(6, seed=1))
    unlabelled = write_csv(tmp_path / "raw.csv", (row | {"label": ""} for row in ticket_rows(120, seed=2)))
    record = train(
        data=[few, unlabelled], teacher=str(tmp_path / "teacher"), layers=[0], num_train_epochs=4, save_strategy="no"
    )
    fresh = write_csv(tmp_path / "fresh.csv", ticket_rows(30, seed=3))
    assert emoberta_cnn.evaluate(fresh, tmp_path / "out", engine="torch")["accuracy"] > 0.9
    assert load_model(tmp_path / "out")[0].config.backbone_config.num_hidden_layers == 1
    assert str(tmp_path) not in json.dumps(record)
