"""One training run, from a recipe to a model folder."""

from pathlib import Path
from typing import Any

from emoberta_cnn.data.loading import load_data
from emoberta_cnn.data.table import labelled_rows
from emoberta_cnn.errors import log
from emoberta_cnn.hub.push import open_repo, push_model
from emoberta_cnn.models.store import resolve
from emoberta_cnn.training import folder
from emoberta_cnn.training.arguments import make_arguments
from emoberta_cnn.training.fine_tuning import fine_tune
from emoberta_cnn.training.finish import finish
from emoberta_cnn.training.job import Job
from emoberta_cnn.training.last_layer import train_last_layer
from emoberta_cnn.training.mixture import prepare_parts, read_parts
from emoberta_cnn.training.plan import plan
from emoberta_cnn.training.recipe import ENCODER, load_recipe


def train(recipe: str | Path | None = None, **settings: Any) -> dict[str, Any]:
    """Train a model into `output_dir`, and return the run's record. An unfinished run there is resumed.

    `settings` are the flags of `emoberta-cnn train`, with underscores.
    """
    loaded = load_recipe(recipe, **settings)
    arguments = make_arguments(loaded)
    output = Path(str(arguments.output_dir))
    folder.check_usable(output)
    repo = (arguments.hub_model_id or output.resolve().name) if loaded.arguments.get("push_to_hub") else None
    if repo:
        open_repo(repo, "model", loaded.public, arguments.hub_token)  # any fault shows now, not after training

    seed = arguments.seed if arguments.data_seed is None else arguments.data_seed
    with arguments.main_process_first(desc="reading data"):
        upset_data = load_data(loaded.upset_data, loaded.read) if loaded.upset_data else None
        parts = read_parts(loaded)
        backbone, tune = plan(loaded, parts, arguments.device.type == "cpu")
        prepare_parts(parts, loaded, seed, upset_data, need_dev=tune == ENCODER)
    loaded.backbone = backbone if isinstance(backbone, str) else backbone.name
    teacher = resolve(loaded.teacher) if loaded.teacher else None
    job = Job(loaded, arguments, parts, upset_data, backbone, teacher, tune, seed)
    turns = sum(len(labelled_rows(part.train)) for part in parts)
    what = loaded.backbone if tune == ENCODER else f"the last layer of {loaded.backbone}"
    log.info("Training %s on %d labelled turns with the labels %s.", what, turns, ", ".join(job.labels))
    start = job.open_start()
    record = finish(job, train_last_layer(job, start) if start and tune != ENCODER else fine_tune(job, start))
    if repo and arguments.should_save:
        push_model(output, repo, loaded.public, arguments.hub_token)
    return record
