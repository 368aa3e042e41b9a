"""A data set as a folder that stands on its own."""

import json
from pathlib import Path
from typing import Any

from emoberta_cnn.data.stored import INFO_FILE, with_class_labels
from emoberta_cnn.data.table import Splits
from emoberta_cnn.files import staged_folder
from emoberta_cnn.hub.cards import CARD, dataset_card


def save_folder(splits: Splits, info: dict[str, Any], folder: Path) -> None:
    files = [{"split": name, "path": f"{name}.parquet"} for name in splits]
    with staged_folder(folder) as draft:
        for name, table in with_class_labels(splits).items():
            table.to_parquet(draft / f"{name}.parquet")
        (draft / INFO_FILE).write_text(json.dumps(info, indent=1), encoding="utf-8")
        card = dataset_card([info], {"configs": [{"config_name": "default", "data_files": files}]})
        (draft / CARD).write_text(str(card), encoding="utf-8")
