import os

import pytest
from hypothesis import HealthCheck, settings

os.environ |= {"HF_HUB_DISABLE_TELEMETRY": "1", "HF_UPDATE_DOWNLOAD_COUNTS": "0", "TOKENIZERS_PARALLELISM": "false"}
# Some tests run the Hub's client without this package, which would otherwise bound its timeout.
os.environ["HF_HUB_ETAG_TIMEOUT"] = str(min(int(os.environ.get("HF_HUB_ETAG_TIMEOUT", 10)), 3600))

if "PYTEST_XDIST_WORKER" in os.environ:
    os.environ.setdefault("OMP_NUM_THREADS", "1")  # the workers share the cores

import tiny

settings.register_profile(
    "quick", max_examples=30, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """Graphs and corpora that the tests make stay out of the user's cache."""
    from huggingface_hub import constants
    from huggingface_hub.utils import _cache_assets

    folder = str(tmp_path_factory.mktemp("assets"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HF_ASSETS_CACHE", folder)
        patch.setattr(constants, "HF_ASSETS_CACHE", folder)
        patch.setattr(_cache_assets, "HF_ASSETS_CACHE", folder, raising=False)
        yield


@pytest.fixture(scope="session")
def backbones(tmp_path_factory):
    return {kind: tiny.save_backbone(kind, tmp_path_factory.mktemp(kind)) for kind in tiny.KINDS}


@pytest.fixture(scope="session")
def model_dir(backbones, tmp_path_factory):
    return tiny.save_model(tiny.make_model(backbones["roberta"]), tmp_path_factory.mktemp("model"))


@pytest.fixture(scope="session")
def other_dir(backbones, tmp_path_factory):
    pair = tiny.make_model(backbones["bert"])
    pair[0].config.upset_threshold = 0.0
    return tiny.save_model(pair, tmp_path_factory.mktemp("other"))


@pytest.fixture
def bundled(model_dir, other_dir, monkeypatch):
    """Tiny models stand in for the bundled ones."""
    from emoberta_cnn.models import store

    folders, find = {"default": model_dir, "fast": model_dir, "multilingual": other_dir}, store._find

    def stand_in(name, *rest, **named):
        return store.StoredModel(name, folders[name], True) if name in folders else find(name, *rest, **named)

    monkeypatch.setattr(store, "_find", stand_in)


@pytest.fixture(scope="session")
def recognizer(model_dir):
    import emoberta_cnn

    return emoberta_cnn.load(model_dir, engine="torch", device="cpu")


@pytest.fixture(scope="session")
def tickets(tmp_path_factory):
    return tiny.write_csv(tmp_path_factory.mktemp("data") / "tickets.csv", tiny.ticket_rows())


@pytest.fixture
def cli(capsys):
    """Runs the command in this process. Gives its exit code, stdout and stderr."""
    from emoberta_cnn.cli import main

    def run(*words):
        capsys.readouterr()
        try:
            main([str(word) for word in words])
            code = 0
        except SystemExit as stop:
            code = stop.code
        return code, *capsys.readouterr()

    return run


@pytest.fixture
def predict(cli, model_dir):
    def run(*words):
        code, output, notes = cli("predict", *words, "--model", model_dir)
        assert code == 0, notes
        return output, notes

    return run


@pytest.fixture
def refused(cli):
    """Runs a command that must fail, and gives its one line of error."""

    def run(*words):
        code, _, errors = cli(*words)
        *notes, line = errors.splitlines()
        assert code and line.startswith("error: ") and not any("Traceback" in note for note in notes)
        return line

    return run


@pytest.fixture
def train(backbones, tickets, tmp_path):
    import emoberta_cnn

    def run(name="out", **settings):
        defaults = {"data": tickets, "backbone": backbones["roberta"], "num_train_epochs": 2, **tiny.QUICK}
        return emoberta_cnn.train(output_dir=tmp_path / name, **defaults | settings)

    return run
