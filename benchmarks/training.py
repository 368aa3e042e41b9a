"""Seconds for an epoch over the start of MELD train, in the dialogue layout and in 128-token windows."""

import tempfile
from pathlib import Path

from common import corpus, make_parser
from datasets import DatasetDict

import emoberta_cnn

parser = make_parser(__doc__)
parser.add_argument("--backbone", default="sentence-transformers/all-MiniLM-L6-v2")
parser.add_argument("--turns", type=int, default=1000)
args = parser.parse_args()
sizes = {"train": args.turns, "dev": 10}
data = DatasetDict({name: corpus("meld", name, args.corpora).select(range(size)) for name, size in sizes.items()})
# Both take about 25 turns a step.
LAYOUTS = {"dialogue": {}, "window": {"max_tokens": 128, "row_tokens": 0, "per_device_train_batch_size": 25}}

seconds = {}
with tempfile.TemporaryDirectory() as scratch:
    for layout, settings in LAYOUTS.items():
        common = {"backbone": args.backbone, "num_train_epochs": 1, "save_strategy": "no", "disable_tqdm": True}
        facts = emoberta_cnn.train(data=data, layout=layout, output_dir=Path(scratch, layout), **common, **settings)
        seconds[layout] = facts["seconds"]
print(f"dialogue {seconds['dialogue']:.1f} s, window {seconds['window']:.1f} s")
print(f"{seconds['window'] / seconds['dialogue']:.1f} times faster")
