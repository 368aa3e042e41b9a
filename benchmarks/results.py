"""A results table from run folders, each scored with `evaluate --model RUN -o RUN/test`.

Folders named NAME-seed1, NAME-seed2, ... make one row, of their means.
"""

import argparse
import json
import re
from pathlib import Path
from statistics import mean

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("runs", nargs="+", type=Path)
parser.add_argument("--labels", nargs="+", default=[], help="also give these labels' F1")
args = parser.parse_args()

groups: dict[str, list[Path]] = {}
for run in args.runs:
    groups.setdefault(re.sub(r"-seed\d+$", "", run.name), []).append(run)

titles = [
    "Run",
    "Seeds",
    "Dev",
    "Test",
    "95% interval",
    "Lowest and highest seed",
    "Macro F1",
    "Accuracy",
    *args.labels,
]
print("|", " | ".join(titles), "|\n" + "|---" * len(titles) + "|")
for name, runs in groups.items():
    tests = [json.loads((run / "test/metrics.json").read_text()) for run in runs]
    metric = tests[0]["official"] or "weighted_f1"
    dev = mean(json.loads((run / "run.json").read_text())["scores"][0][metric] for run in runs)
    scores = [test[metric] for test in tests]
    low, high = (mean(test["intervals"][metric][end] for test in tests) for end in (0, 1))
    others = [mean(test[key] for test in tests) for key in ("macro_f1", "accuracy")]
    others += [mean(test["per_class"][label]["f1"] for test in tests) for label in args.labels]
    cells = [
        f"`{name}`" + " (contaminated)" * any(test["contaminated"] for test in tests),
        str(len(runs)),
        *(f"{100 * each:.1f}" for each in (dev, mean(scores))),
        f"{100 * low:.1f} to {100 * high:.1f}",
        f"{100 * min(scores):.1f}, {100 * max(scores):.1f}" if len(runs) > 1 else "",
        *(f"{100 * each:.1f}" for each in others),
    ]
    print("|", " | ".join(cells), "|")
