"""`TrainingArguments` with the defaults that work for this model."""

import math
import os
from dataclasses import fields
from typing import Any

import torch
from transformers import TrainingArguments

from emoberta_cnn.devices import best_device, half_type
from emoberta_cnn.errors import InputError
from emoberta_cnn.training.recipe import Recipe

EPOCHS, MAX_EPOCHS, MIN_STEPS = 4, 30, 200  # a small data set gets more epochs, to reach enough steps
DEFAULTS = {
    "per_device_train_batch_size": 1,  # an item is a packed row
    "warmup_steps": 0.08,
    "weight_decay": 0.01,
    "optim": "adamw_torch_fused",
    "logging_steps": 0.02,
    "save_strategy": "epoch",
    "save_total_limit": 2,
    "load_best_model_at_end": True,
    "metric_for_best_model": "selection_score",
    "restore_callback_states_from_checkpoint": True,
    "remove_unused_columns": False,
    "dataloader_pin_memory": False,
    "ddp_find_unused_parameters": False,
    "disable_tqdm": False,
    "report_to": "none",
}


def make_arguments(recipe: Recipe) -> TrainingArguments:
    kinds = {each.name: each.type for each in fields(TrainingArguments)}
    if unknown := recipe.arguments.keys() - kinds.keys():
        raise InputError(f"unknown setting: {', '.join(sorted(unknown))}")
    given = {name: float(value) if kinds[name] is float else value for name, value in recipe.arguments.items()}
    if not given.get("output_dir"):
        raise InputError("give --output-dir")
    processes = int(os.environ.get("WORLD_SIZE", 1))
    # Without use_cpu, several CPU processes would each train alone.
    on_cpu = given.get("use_cpu") or (processes > 1 and not torch.cuda.is_available())
    device = torch.device("cpu") if on_cpu else best_device()
    values: dict[str, Any] = DEFAULTS | {"use_cpu": device.type == "cpu"}
    if not given.keys() & {"bf16", "fp16"}:
        half = half_type(device, recipe.cpu_bf16)
        values |= {"bf16": half is torch.bfloat16, "fp16": half is torch.float16}
    # The best model must be a saved one, so saving and evaluating keep step unless both are set.
    for suffix in ("strategy", "steps"):
        value = given.get(f"save_{suffix}", given.get(f"eval_{suffix}", values.get(f"save_{suffix}")))
        if value is not None:
            values |= {f"save_{suffix}": value, f"eval_{suffix}": value}
    values |= given | {
        "output_dir": str(given["output_dir"]),
        "push_to_hub": False,
        "average_tokens_across_devices": True,
    }
    if "no" in (values["save_strategy"], values["eval_strategy"]):
        values["load_best_model_at_end"] = False
    arguments = TrainingArguments(**values)
    if arguments.world_size != processes:
        raise InputError(f"{processes} processes were launched but did not join, and each would train alone")
    if arguments.n_gpu > 1:
        arguments._n_gpu = 1  # DataParallel cannot gather rows with different numbers of turns; launch a process a GPU
    return arguments


def total_batch(arguments: TrainingArguments) -> int:
    return arguments.train_batch_size * arguments.gradient_accumulation_steps * arguments.world_size


def fit_to_job(arguments: TrainingArguments, recipe: Recipe, encoder: Any, items: int) -> None:
    """Set the defaults that depend on the encoder and on the amount of data."""
    if "learning_rate" not in recipe.arguments:
        size = encoder.num_hidden_layers * encoder.hidden_size**2  # MiniLM 0.9M, DistilRoBERTa 3.5M, base 7M
        full = 1e-4 if size < 2e6 else 5e-5 if size < 4e6 else 2e-5 if size < 8e6 else 1e-5
        arguments.learning_rate = 4e-4 if recipe.lora_rank else full
    if "num_train_epochs" not in recipe.arguments:
        needed = math.ceil(MIN_STEPS * total_batch(arguments) / items)
        arguments.num_train_epochs = min(max(EPOCHS, needed), MAX_EPOCHS)
