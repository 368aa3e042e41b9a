"""The real clients read their endpoint on import, so each of these runs in a new process."""

import json
import re
import threading

import pytest
import yaml
from loopback_hub import TOKEN, Hub, Repo
from tiny import LABELS, python

NO_EXPORT = "import datasets; datasets.config.USE_PARQUET_EXPORT = False\n"  # it would call an outside host
PRELUDE = """
import contextlib, io
from emoberta_cnn.cli import main

def cli(*words):
    main([str(word) for word in words])

def refused(*words):
    with contextlib.redirect_stderr(io.StringIO()) as notes, contextlib.suppress(SystemExit):
        cli(*words)
    print(notes.getvalue().splitlines()[-1])
"""


@pytest.fixture
def hub():
    with Hub() as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def run(hub, tmp_path):
    homes = iter(range(9))

    def script(code, prelude=NO_EXPORT + PRELUDE, token=TOKEN):
        home = tmp_path / f"home-{next(homes)}"
        settings = {
            "HF_HOME": str(home),
            "HF_HUB_CACHE": str(home / "hub"),
            "HF_HUB_DISABLE_XET": "1",
            "HF_HUB_OFFLINE": "0",
        }
        return python("-c", prelude + code, cwd=tmp_path, HF_ENDPOINT=hub.url, HF_TOKEN=token, **settings)

    return script


def snippet(repo):
    return re.search(r"```python\n(.*?)```", repo.files["README.md"].decode(), re.S)[1]


def test_data_goes_up_trains_a_model_and_the_cards_snippets_run(hub, run, backbones, tickets, tmp_path):
    run(f"""
cli("augment", {str(tickets)!r}, "-o", "balanced", "--balance", 70, "--method", "swap")
cli("push", {str(tickets)!r}, "me/chats")
cli("push", "balanced", "me/chats")
cli("train", "--data", "me/chats", "--subset", "balanced-70", "--backbone", {backbones["bert"]!r}, "--max-steps", 2,
    "-o", "out", "--push-to-hub", "--hub-model-id", "me/model")
""")
    data, model = hub.repos["dataset", "me/chats"], hub.repos["model", "me/model"]
    assert data.private and model.private
    assert not any(name.startswith("checkpoint") or name.endswith((".bin", ".pt")) for name in model.files)
    published = [
        data.files["README.md"],
        *(text for name, text in model.files.items() if name.endswith((".md", "config.json", "run.json"))),
    ]
    assert not any(secret.encode() in text for text in published for secret in (str(tmp_path.parent), "parcel", TOKEN))
    (result,) = yaml.safe_load(model.files["README.md"].decode().split("---\n")[1])["model-index"][0]["results"]
    assert result["metrics"][0]["value"] == round(json.loads(model.files["run.json"])["scores"][0]["weighted_f1"], 4)
    assert "| original | train |" in data.files["README.md"].decode()

    stock = "import sys; sys.modules['modeling_emoberta_cnn'] = None\n"
    features = "print(load_dataset('me/chats', 'original')['train'].features['label'])"
    output = run(snippet(model) + snippet(data) + features, prelude=NO_EXPORT + stock)
    assert output.count("'score':") == 2 and "source_turn" in output and f"ClassLabel(names={LABELS}" in output


def test_the_stock_ways_of_pushing_work(hub, run, model_dir):
    output = run(f"""
import emoberta_cnn
from transformers import AutoModelForSequenceClassification, AutoTokenizer, Trainer, TrainingArguments, pipeline
kinds = AutoModelForSequenceClassification, AutoTokenizer
model, tokenizer = (kind.from_pretrained({str(model_dir)!r}, trust_remote_code=True) for kind in kinds)
model.push_to_hub("me/parts"), tokenizer.push_to_hub("me/parts")
arguments = TrainingArguments("trained", hub_model_id="me/trained", use_cpu=True)
Trainer(model, arguments, processing_class=tokenizer).push_to_hub()
cli("push", {str(model_dir)!r}, "me/ours", "--public")
for name in ({str(model_dir)!r}, "me/parts", "me/trained", "me/ours"):
    print(pipeline("text-classification", model=name, trust_remote_code=True, device="cpu")("great")[0]["score"])
    print(emoberta_cnn.load(name, engine="torch", device="cpu").predict(["great"])[0].confidence)
""")
    first, *others = map(float, output.split())
    assert others == pytest.approx([first] * 7, abs=1e-4) and not hub.repos["model", "me/ours"].private


def test_nothing_goes_to_a_public_repo_unasked_and_a_bad_token_shows_before_training(
    hub, run, backbones, tickets, tmp_path
):
    hub.repos["dataset", "me/open"] = Repo(private=False)
    words = ("train", "--data", str(tickets), "--backbone", backbones["bert"], "-o", "out", "--push-to-hub")
    train = f"refused{words}"
    lines = run(f"""
import os
refused("push", {str(tickets)!r}, "me/open")
os.environ["HF_TOKEN"] = "hf_wrong"
{train}
del os.environ["HF_TOKEN"]
{train}
""").splitlines()
    assert "--public" in lines[0] and "401" in lines[1] and "needs a Hub token" in lines[2]
    assert not hub.repos["dataset", "me/open"].files and not (tmp_path / "out").exists()
