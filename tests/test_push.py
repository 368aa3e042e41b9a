"""The real clients read their endpoint on import, so each of these runs in a new process."""

import json
import re
import threading

import pytest
import yaml
from loopback_hub import READ_TOKEN, TOKEN, Hub, Repo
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


def test_an_endless_timeout_still_reaches_the_hub(hub, tmp_path):
    code = "import emoberta_cnn\ntry: emoberta_cnn.load('me/absent')\nexcept emoberta_cnn.InputError as e: print(e)"
    settings = {"HF_HOME": str(tmp_path), "HF_HUB_OFFLINE": "0", "HF_HUB_ETAG_TIMEOUT": str(10**9)}
    assert "the Hub did not give it" in python("-c", code, HF_ENDPOINT=hub.url, HF_TOKEN=TOKEN, **settings)


def snippet(repo):
    return re.search(r"```python\n(.*?)```", repo.files["README.md"].decode(), re.S)[1]


def test_data_goes_up_trains_a_model_and_the_cards_snippets_run(hub, run, backbones, tickets, tmp_path):
    run(f"""
cli("augment", {str(tickets)!r}, "-o", "balanced", "--balance", 70, "--method", "swap", "--judge", "none")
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
    hub.repos["dataset", "me/open"], hub.repos["model", "me/mine"] = Repo(private=False), Repo(private=True)
    words = ("train", "--data", str(tickets), "--backbone", backbones["bert"], "-o", "out", "--push-to-hub")
    train = f"refused{words}"
    lines = run(f"""
import os
refused("push", {str(tickets)!r}, "me/open")
os.environ["HF_TOKEN"] = "hf_wrong"
{train}
del os.environ["HF_TOKEN"]
{train}
os.environ["HF_TOKEN"] = {READ_TOKEN!r}
refused(*{words}, "--hub-model-id", "me/mine")
""").splitlines()
    assert "--public" in lines[0] and "401" in lines[1] and "needs a Hub token" in lines[2]
    assert "may not write to me/mine (403)" in lines[3]
    assert not hub.repos["dataset", "me/open"].files and not (tmp_path / "out").exists()


def test_edited_cards_survive_and_what_was_downloaded_works_without_the_hub(hub, run, model_dir, tickets, tmp_path):
    lines = run(f"""
import sys
from pathlib import Path
from huggingface_hub import get_session, hf_hub_download, upload_file
from huggingface_hub.errors import HTTPError
from emoberta_cnn.data.loading import load_data
from emoberta_cnn.models.store import resolve

def edit_folder(folder):
    card = Path(folder, "README.md")
    card.write_text(card.read_text().replace("---\\n", "---\\nlicense: mit\\n", 1))

def edit_hub(repo, kind, old="", new=""):
    text = Path(hf_hub_download(repo, "README.md", repo_type=kind)).read_text().replace(old, new)
    text += "\\n## Contact\\n\\nAsk Ana.\\n"
    upload_file(path_or_fileobj=text.encode(), path_in_repo="README.md", repo_id=repo, repo_type=kind)

cli("export", {str(model_dir)!r}, "model")
edit_folder("model")
cli("push", "model", "me/model")
edit_hub("me/model", "model")
cli("push", {str(model_dir)!r}, "me/model")

cli("augment", {str(tickets)!r}, "-o", "balanced", "--balance", 70, "--method", "swap", "--judge", "none")
edit_folder("balanced")
cli("push", "balanced", "me/chats")
edit_hub("me/chats", "dataset", "- config_name: balanced-70\\n", "- config_name: balanced-70\\n  default: true\\n")
cli("push", {str(tickets)!r}, "me/chats")

commit = resolve("me/model").revision
cli("export", "me/model", "pinned", "--revision", commit)
refused("export", "me/model", "other", "--revision", "v9")
print(commit, load_data("me/chats").info["config"])

def refuse(*args, **kwargs):
    raise sys.modules[HTTPError.__module__.partition(".")[0]].ProxyError("403 Forbidden")

type(get_session()).send = refuse
data = load_data("me/chats")
print(resolve("me/model").revision, data.info["config"])
print(len(data.table("train")))
refused("push", "me/chats", "me/copy", "--subset", "original")
""").splitlines()[1:]
    model, data = hub.repos["model", "me/model"], hub.repos["dataset", "me/chats"]
    cards = [repo.files["README.md"].decode() for repo in (model, data)] + [(tmp_path / "pinned/README.md").read_text()]
    assert all("license: mit" in card and card.count("Ask Ana.") == card.count("\n## Use") == 1 for card in cards)
    assert 'model="me/model"' in cards[0] and "| original | train |" in cards[1] and "| balanced-70 |" in cards[1]
    assert "no such revision" in lines[0] and lines[1] == lines[2] == f"{model.commit} balanced-70"
    assert int(lines[3]) >= 210 and "me/chats is not in the cache" in lines[4]
