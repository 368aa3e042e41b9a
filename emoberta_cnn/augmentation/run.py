"""From DATA to a folder of splits with a balanced train split."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from emoberta_cnn.augmentation.balance import balance
from emoberta_cnn.augmentation.options import NO_JUDGE, RARE, AugmentOptions
from emoberta_cnn.data.loading import load_data
from emoberta_cnn.data.options import ReadOptions
from emoberta_cnn.data.stored import describe
from emoberta_cnn.data.table import label_counts
from emoberta_cnn.errors import InputError
from emoberta_cnn.files import check_unused
from emoberta_cnn.hub.data_folder import save_folder
from emoberta_cnn.options import take_options


def augment(data: Any, output_dir: str | Path, **settings: Any) -> dict[str, Any]:
    """Write a balanced copy of `data`, and describe it. `settings` are the command's flags, with underscores."""
    options = AugmentOptions(**take_options(settings, AugmentOptions))
    check_unused(Path(output_dir))
    source = load_data(data, ReadOptions(**settings))
    splits = source.tables()
    targets = {"train": options.balance, "dev": options.dev_balance, "test": options.test_balance}
    if absent := [name for name, target in targets.items() if target and name not in splits]:
        raise InputError(f"there is no {absent[0]} split to balance, only: {', '.join(splits)}")
    made: dict[str, Any] = {"methods": options.methods, "seed": options.seed, "judged": options.judge != NO_JUDGE}
    made["true_counts"] = label_counts(splits["train"])
    for name, target in targets.items():
        if target:
            splits[name if name == "train" else f"{name}_balanced"] = balance(
                splits[name], replace(options, balance=target)
            )
    info = describe(source, splits)
    size, *others = set(info["splits"]["train"]["labels"].values())
    info |= {"config": f"balanced-{RARE if others else size}", "augmentation": made}
    save_folder(splits, info, Path(output_dir))
    return info
