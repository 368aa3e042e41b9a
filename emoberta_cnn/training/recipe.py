"""What to train: a short YAML file with flags on top. Keys that are not ours go to `TrainingArguments`."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from configuration_emoberta_cnn import ModelSettings
from emoberta_cnn.data.options import ReadOptions
from emoberta_cnn.errors import InputError
from emoberta_cnn.inference import ENGINES
from emoberta_cnn.options import option, take_options

RECIPES = Path(__file__).parent.parent / "recipes"
LAST_LAYER, ENCODER = "last-layer", "encoder"


@dataclass
class Recipe:
    """Everything that decides a run: our own options, and the settings that go to the reader, the model and Trainer."""

    data: Any = option(None, "DATA to train on; give several to mix them", type=str, nargs="+")
    backbone: str | None = option(None, "encoder or model to start from (default: a bundled model that suits the data)")
    tune: str = option("auto", "what to train (default: by the amount of data)", choices=("auto", LAST_LAYER, ENCODER))
    layers: list[int] | None = option(None, "keep only these encoder layers, counted from 0")
    encoder_dropout: float = option(0.1, "dropout on the encoder's states")
    attention_dropout: float = option(0.0, "dropout on the encoder's attention")
    lora_rank: int = option(0, "train LoRA adapters of this rank; 0 trains the whole encoder")
    frozen_layers: int = option(0, "leave this many of the lowest layers as they are, which trains faster")
    train_embeddings: bool = option(False, "train the embeddings too")
    head_learning_rate: float = option(2e-4, "learning rate of the head; --learning-rate is the encoder's")
    class_weights: bool = option(False, "weigh each label by the inverse of its frequency")
    balance: str | None = option(None, "balance train by augmentation: rare, majority, mean, a label or a number")
    method: list[str] | None = option(None, "augmentation methods for --balance (default contextual)")
    mask_model: str | None = option(None, "masked language model for --balance")
    judge: str | None = option(None, "MODEL that checks the copies of --balance, or none (default: a bundled one)")
    dev_balance: str | None = option(None, "balance dev as well, as one published experiment does")
    dev_share: float | None = option(None, "share of train's conversations to hold out as dev (0.15 if there is none)")
    roughen: float = option(0.0, "share of conversations shown in lower case without punctuation")
    teacher: str | None = option(None, "MODEL to distil from; unlabelled turns are then trained on too")
    teacher_engine: str = option("auto", "what runs the teacher", choices=ENGINES)
    teacher_weight: float = option(0.5, "the teacher's share in the target of a labelled turn")
    row_tokens: int = option(400, "tokens packed into one batch item; 0 makes each sequence an item")
    patience: int = option(3, "stop after this many evaluations without a better dev score; 0 never stops")
    calibrate: bool = option(True, "fit a temperature on dev and fold it into the last layer")
    negative: list[str] | None = option(None, "labels that count as trouble (default: those with a usual name)")
    upset_data: str | None = option(None, "DATA whose dev split fits the threshold of upset (default: that of --data)")
    match_dev_shares: bool = option(False, "shift the labels from their shares in train to their shares in dev")
    correct_shares: bool = option(True, "after balancing or class weights, favour rare labels only as dev allows")
    cpu_bf16: bool = option(False, "use bf16 on a CPU that has instructions for it")
    public: bool = option(False, "with --push-to-hub, make the repo public")
    name: str | None = None  # of the bundled recipe that this is, whatever flags are on top
    read: ReadOptions = field(default_factory=ReadOptions)
    model_settings: dict[str, Any] = field(default_factory=dict)  # those that were given
    arguments: dict[str, Any] = field(default_factory=dict)


def recipe_names() -> list[str]:
    return sorted(path.relative_to(RECIPES).with_suffix("").as_posix() for path in RECIPES.rglob("*.yaml"))


def load_recipe(name: str | Path | None = None, **overrides: Any) -> Recipe:
    """`name` is a YAML file or the name of a bundled recipe."""
    values = (_read(name) if name else {}) | overrides
    values = {key: value for key, value in values.items() if value is not None}
    own, read, settings = (take_options(values, kind) for kind in (Recipe, ReadOptions, ModelSettings))
    bundled = str(name) if name in recipe_names() and not Path(str(name)).is_file() else None
    recipe = Recipe(**own, name=bundled, read=ReadOptions(**read), model_settings=settings, arguments=values)
    if recipe.data is None:
        raise InputError("nothing to train on: give --data or a recipe")
    if recipe.tune not in ("auto", LAST_LAYER, ENCODER):
        raise InputError(f"tune must be auto, {LAST_LAYER} or {ENCODER}")
    for share in ("roughen", "teacher_weight", "dev_share", "encoder_dropout", "attention_dropout"):
        if not 0 <= (getattr(recipe, share) or 0) <= 1:
            raise InputError(f"{share} must be from 0 to 1")
    return recipe


def _read(name: str | Path) -> dict[str, Any]:
    """A recipe may name a bundled one that it `extends`."""
    path = Path(name) if Path(name).is_file() else RECIPES / f"{name}.yaml"
    if not path.is_file():
        raise InputError(f"no recipe {name}; give a YAML file or one of: {', '.join(recipe_names())}")
    try:
        values = yaml.safe_load(path.read_text(encoding="utf-8-sig"))
    except (yaml.YAMLError, UnicodeError, RecursionError) as error:
        raise InputError(f"{name} is not a YAML recipe: {error}") from error
    if not isinstance(values, dict):
        raise InputError(f"{name} is not a recipe of `key: value` lines; data goes after --data")
    base = values.pop("extends", None)
    if base is not None and base not in recipe_names():
        raise InputError(f"{name} extends {base}, which is not a bundled recipe")
    inherited = _read(RECIPES / f"{base}.yaml") if base else {}
    return inherited | {str(key).replace("-", "_"): value for key, value in values.items()}
