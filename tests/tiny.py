"""Tiny random models and made-up data."""

import csv
import os
import random
import subprocess
import sys
from pathlib import Path

import numpy as np
import torch
import transformers
from tokenizers.pre_tokenizers import ByteLevel

from emoberta_cnn.inference.scoring import Scorer
from emoberta_cnn.inference.torch_engine import TorchEngine
from emoberta_cnn.models.loading import new_model
from emoberta_cnn.models.scheme import LabelScheme
from emoberta_cnn.recognizer import Recognizer

ROOT = Path(__file__).parent.parent
LABELS = ["anger", "joy", "neutral"]
CUES = {"anger": "awful", "joy": "great", "neutral": "monday"}
FILLER = ["the", "order", "came", "today", "parcel", "was", "here", "and", "late", "box", "not"]
WORDS = [*CUES.values(), *FILLER]
SIZE = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 64}
KINDS = ["roberta", "bert", "distilbert", "modernbert"]
QUICK = {"num_filters": 32, "row_tokens": 64, "learning_rate": 3e-3, "head_learning_rate": 3e-3, "use_cpu": True}


def save_backbone(kind, folder):
    torch.manual_seed(0)
    if kind in ("roberta", "modernbert"):
        merges = list(dict.fromkeys((f"Ġ{word[:end]}", word[end]) for word in WORDS for end in range(len(word))))
        tokens = ["<s>", "<pad>", "</s>", "<unk>", "<mask>", *sorted(ByteLevel.alphabet()), *map("".join, merges)]
        tokenizer = transformers.RobertaTokenizer(vocab={each: i for i, each in enumerate(tokens)}, merges=merges)
    else:
        letters = [chr(code) for code in range(33, 127) if not chr(code).isupper()]
        tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{each}" for each in letters), *WORDS]
        tokenizer = transformers.BertTokenizer(vocab={each: i for i, each in enumerate(tokens)})
    shape = SIZE | {"vocab_size": len(tokens), "max_position_embeddings": 64, "initializer_range": 0.2}
    if kind == "roberta":
        shape["max_position_embeddings"] += 2
    if kind == "distilbert":
        shape["hidden_dim"] = shape.pop("intermediate_size")
    if kind == "modernbert":  # its second layer slides, and reaches less far than most turns are long
        shape |= {
            f"{name}_token_id": getattr(tokenizer, f"{name}_token_id") for name in ("pad", "bos", "eos", "cls", "sep")
        }
        shape["local_attention"] = 8
    config = transformers.AutoConfig.for_model(kind, **shape)
    transformers.AutoModelForMaskedLM.from_config(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)


def make_model(backbone, labels=LABELS, **settings):
    """Its head has large weights, so that a wrong token or mask moves the scores far more than the tolerance."""
    torch.manual_seed(1)
    model, tokenizer = new_model(backbone, labels, num_filters=8, dense_size=16, **settings)
    for parameter in [*model.emoberta.head.parameters(), *model.classifier.parameters()]:
        torch.nn.init.normal_(parameter, std=0.15)
    return model.eval(), tokenizer


def save_model(pair, folder):
    for part in pair:
        part.save_pretrained(folder)
    return folder


def recognizer_of(model, tokenizer):
    return Recognizer(Scorer(tokenizer, TorchEngine(model), LabelScheme.from_config(model.config.to_dict())))


def scores(predictions):
    return np.array([list(each.scores.values()) for each in predictions if each.scores])


def ticket_rows(conversations=40, seed=0):
    """One word of each turn gives its label away. The agent's turns have none."""
    rng = random.Random(seed)
    for number in range(conversations):
        for turn in range(rng.randint(2, 6)):
            label = rng.choices(LABELS, [1, 2, 3])[0]
            words = rng.sample([CUES[label], *rng.sample(FILLER, 4)], 5)
            speaker, label = ("Agent", "") if turn % 3 == 2 else ("Ana", label)
            yield {"ticket_id": f"t{number}", "author": speaker, "message": " ".join(words), "label": label}


def write_csv(path, rows):
    rows = list(rows)
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def python(*words, cwd=ROOT, **environment):
    """Runs Python in a new process, and gives its output."""
    command = [sys.executable, *map(str, words)]
    done = subprocess.run(command, cwd=cwd, env=os.environ | environment, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr[-3000:]
    return done.stdout


def two_processes(*words):
    launch = ("-m", "torch.distributed.run", "--nproc-per-node", 2, "--rdzv-backend", "c10d")
    local = ("--rdzv-endpoint", "127.0.0.1:0", "--local-addr", "127.0.0.1")
    return python(
        *launch, *local, *words, CUDA_VISIBLE_DEVICES="", GLOO_SOCKET_IFNAME="lo" if sys.platform == "linux" else "lo0"
    )
