"""One training run, from a recipe to a model folder."""

from pathlib import Path
from typing import Any

import numpy as np
from datasets import Dataset
from transformers import EarlyStoppingCallback, TrainingArguments, set_seed

from emoberta_cnn.data import limits
from emoberta_cnn.data.loading import load_data
from emoberta_cnn.data.table import is_multi_label, label_names
from emoberta_cnn.errors import InputError, log, writing
from emoberta_cnn.evaluation.contamination import tainted
from emoberta_cnn.hub.push import open_repo, push_model
from emoberta_cnn.models.damage import check_files
from emoberta_cnn.models.encoders import freeze_layers, keep_layers, set_dropout, train_embeddings
from emoberta_cnn.models.loading import Loaded, new_model, resolve_backbone
from emoberta_cnn.models.scheme import MULTI_LABEL, LabelScheme
from emoberta_cnn.models.store import StoredModel, resolve
from emoberta_cnn.training import folder, lora
from emoberta_cnn.training.arguments import fit_to_job, make_arguments, total_batch
from emoberta_cnn.training.attention import use_plain_attention
from emoberta_cnn.training.calibration import start_at_shares
from emoberta_cnn.training.examples import Collator, make_items
from emoberta_cnn.training.finish import Job, finish
from emoberta_cnn.training.mixture import job_languages, load_parts, mix
from emoberta_cnn.training.recipe import load_recipe
from emoberta_cnn.training.targets import part_targets
from emoberta_cnn.training.trainer import TurnTrainer

CPU_BACKBONE, GPU_BACKBONE = "sentence-transformers/all-MiniLM-L6-v2", "FacebookAI/roberta-base"


def train(recipe: str | Path | None = None, **settings: Any) -> dict[str, Any]:
    """Train a model into `output_dir`, and return the run's record. An unfinished run there is resumed.

    `settings` are the flags of `emoberta-cnn train`, with underscores.
    """
    loaded = load_recipe(recipe, **settings)
    arguments = make_arguments(loaded)
    loaded.backbone = loaded.backbone or (CPU_BACKBONE if arguments.device.type == "cpu" else GPU_BACKBONE)
    output = Path(str(arguments.output_dir))
    folder.check_usable(output)
    repo = (arguments.hub_model_id or output.resolve().name) if loaded.arguments.get("push_to_hub") else None
    if repo:
        open_repo(repo, "model", loaded.public, arguments.hub_token)  # any fault shows now, not after training

    seed = arguments.seed if arguments.data_seed is None else arguments.data_seed
    with arguments.main_process_first(desc="reading data"):
        upset_data = load_data(loaded.upset_data, loaded.read) if loaded.upset_data else None
        parts = load_parts(loaded, seed, upset_data)
    teacher = resolve(loaded.teacher) if loaded.teacher else None
    job = Job(loaded, parts, upset_data, resolve_backbone(loaded.backbone), teacher)
    table, places = mix(parts, loaded.roughen, seed)
    fingerprint = folder.fingerprint(loaded, table)
    checkpoint = arguments.resume_from_checkpoint or folder.last_checkpoint(output, fingerprint)
    trainer = _trainer(job, arguments, table, places, seed)
    trainer.accelerator.wait_for_everyone()
    if arguments.should_save:
        folder.mark_started(output, fingerprint)
    if checkpoint:
        check_files(Path(checkpoint), f"delete {checkpoint}, and the run goes on from an earlier point")
        log.info("Resuming from %s", checkpoint)
    with writing(f"a checkpoint in {output}", "free some space, and run the same command again to resume"):
        result = trainer.train(resume_from_checkpoint=str(checkpoint) if checkpoint else None)
    record = finish(trainer, job, result.metrics["train_runtime"])
    if repo and arguments.should_save:
        push_model(output, repo, loaded.public, arguments.hub_token)
    return record


def _trainer(job: Job, arguments: TrainingArguments, table: Dataset, places: list[int], seed: int) -> TurnTrainer:
    recipe, labels = job.recipe, sorted({label for part in job.parts for label in label_names(part.train)})
    if not 2 <= len(labels) <= limits.LABELS:
        raise InputError(f"training needs 2 to {limits.LABELS} labels and found {len(labels)}; see --label-column")
    set_seed(arguments.seed)
    model, tokenizer = _model(job, labels)
    model.config.languages = list(dict.fromkeys([*model.config.languages, *job_languages(job.parts)]))
    if arguments.device.type == "cpu":
        use_plain_attention(model)
    device, scheme = str(arguments.device), LabelScheme.from_config(model.config.to_dict())
    targets = np.concatenate([part_targets(part, scheme, recipe, job.teacher, device) for part in job.parts])[places]
    if job.teacher:
        model.config.lineage += tainted(job.teacher.config["lineage"])
    items = make_items(table, targets, tokenizer, recipe.row_tokens, total_batch(arguments), seed)
    fit_to_job(arguments, recipe, model.config.backbone_config, len(items))
    log.info("Training %s on %d turns with the labels %s.", recipe.backbone, targets.any(1).sum(), ", ".join(labels))
    totals = targets.sum(0)
    if scheme.label_thresholds:
        start_at_shares(model.classifier, totals / targets.any(1).sum())
    # With few steps an epoch, dev can stand still for several epochs before learning starts.
    patience = max(recipe.patience, recipe.patience * 30 * total_batch(arguments) // len(items))
    return TurnTrainer(
        model=model,
        args=arguments,
        processing_class=tokenizer,
        train_dataset=items,
        eval_dataset=[part for part in job.parts if part.dev is not None],
        data_collator=Collator(targets, tokenizer.opener, recipe.row_tokens),
        callbacks=[EarlyStoppingCallback(patience)] if patience and arguments.load_best_model_at_end else [],
        head_learning_rate=recipe.head_learning_rate,
        class_weights=totals.mean() / np.where(totals, totals, np.inf)
        if recipe.class_weights
        else np.ones(len(labels)),
    )


def _model(job: Job, labels: list[str]) -> Loaded:
    recipe = job.recipe
    problem_type = MULTI_LABEL if any(is_multi_label(part.train) for part in job.parts) else None
    if problem_type and recipe.match_dev_shares:
        raise InputError("--match-dev-shares needs one label a turn; with several, each label's threshold does its job")
    model, tokenizer = new_model(job.backbone, labels, problem_type=problem_type, **recipe.model_settings)
    scheme = LabelScheme.from_config(model.config.to_dict()).with_negative(recipe.negative or ())
    model.config.negative_labels = scheme.negative
    log.info("%s", scheme.describe())
    encoder: Any = model.emoberta.backbone
    if recipe.layers:
        keep_layers(encoder, recipe.layers)
    set_dropout(encoder, recipe.encoder_dropout, recipe.attention_dropout)
    if recipe.lora_rank:
        lora.add_adapters(encoder, recipe.lora_rank)
        if isinstance(job.backbone, StoredModel) and not recipe.layers:
            lora.resume_adapters(model, job.backbone.folder)
    train_embeddings(encoder, recipe.train_embeddings)
    freeze_layers(encoder, recipe.frozen_layers)
    return model, tokenizer
