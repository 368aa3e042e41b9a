"""Training the encoder and the head, with Trainer."""

from pathlib import Path
from typing import Any

import numpy as np
from datasets import Dataset
from transformers import EarlyStoppingCallback

from emoberta_cnn.errors import log, writing
from emoberta_cnn.evaluation.contamination import tainted
from emoberta_cnn.inference.scoring import Scorer
from emoberta_cnn.models.damage import check_files
from emoberta_cnn.models.encoders import freeze_layers, keep_layers, set_dropout, train_embeddings
from emoberta_cnn.models.loading import Loaded
from emoberta_cnn.models.scheme import LabelScheme
from emoberta_cnn.models.store import StoredModel
from emoberta_cnn.training import folder, lora
from emoberta_cnn.training.arguments import fit_to_job, total_batch
from emoberta_cnn.training.attention import use_plain_attention
from emoberta_cnn.training.calibration import start_at_shares
from emoberta_cnn.training.examples import Collator, make_items
from emoberta_cnn.training.job import HeldOut, Job, Trained, is_worse, knows_labels, start_answers
from emoberta_cnn.training.mixture import mix
from emoberta_cnn.training.shares import choose_shares, is_balanced
from emoberta_cnn.training.targets import part_targets
from emoberta_cnn.training.trainer import TurnTrainer


def fine_tune(job: Job, start: Scorer | None) -> Trained:
    """An unfinished run in the output folder is resumed."""
    arguments, output = job.arguments, Path(str(job.arguments.output_dir))
    table, places = mix(job.parts, job.recipe.roughen, job.seed)
    fingerprint = folder.fingerprint(job.recipe, table)
    checkpoint = arguments.resume_from_checkpoint or folder.last_checkpoint(output, fingerprint)
    chosen_by = [part for part in job.parts if part.dev is not None]
    starts = [start_answers(start, part.dev, part.data) for part in chosen_by]
    trainer = _trainer(job, _model(job, start), table, places)
    first = _trainable(trainer.model) if _start_competes(job, start, trainer.model) else None
    trainer.accelerator.wait_for_everyone()
    if arguments.should_save:
        folder.mark_started(output, fingerprint)
    if checkpoint:
        check_files(Path(checkpoint), f"delete {checkpoint}, and the run goes on from an earlier point")
        log.info("Resuming from %s", checkpoint)
    with writing(f"a checkpoint in {output}", "free some space, and run the same command again to resume"):
        result = trainer.train(resume_from_checkpoint=str(checkpoint) if checkpoint else None)
    model = trainer.accelerator.unwrap_model(trainer.model, keep_fp32_wrapper=False)  # final scores are fp32

    def held_out() -> list[HeldOut]:
        answers = zip(chosen_by, trainer.dev_answers(), starts, strict=True)
        return [HeldOut(part.data, "dev", new, old) for part, new, old in answers]

    collator: Any = trainer.data_collator
    true, seconds = collator.targets.sum(0), result.metrics["train_runtime"]
    totals = true * trainer.class_weights.cpu().numpy()
    trained = Trained(trainer.scorer(), held_out(), totals, seconds, history=trainer.state.log_history)
    favours_rare = job.recipe.class_weights or any(map(is_balanced, job.parts))
    if favours_rare and job.recipe.correct_shares and not job.recipe.match_dev_shares:
        choose_shares(trained, true)
    if first and is_worse(trained.held_out):
        model.load_state_dict(first, strict=False)
        trained.held_out, trained.kept_start = held_out(), True
    return trained


def _start_competes(job: Job, start: Any, model: Any) -> bool:
    """Whether dev chooses the model, and the one to train is the starting model in all but its weights."""
    if not (start and job.arguments.load_best_model_at_end) or job.recipe.layers:
        return False
    settings = [own.config.settings | {"dropout": None} for own in (model, start.engine.model)]
    return settings[0] == settings[1] and knows_labels(start.scheme, LabelScheme.from_config(model.config.to_dict()))


def _trainable(model: Any) -> dict[str, Any]:
    return {name: each.detach().cpu().clone() for name, each in model.named_parameters() if each.requires_grad}


def _trainer(job: Job, loaded: Loaded, table: Dataset, places: list[int]) -> TurnTrainer:
    recipe, arguments, (model, tokenizer) = job.recipe, job.arguments, loaded
    device, scheme = str(arguments.device), LabelScheme.from_config(model.config.to_dict())
    targets = np.concatenate([part_targets(part, scheme, recipe, job.teacher, device) for part in job.parts])[places]
    if job.teacher:
        model.config.lineage += tainted(job.teacher.config["lineage"])
    items = make_items(table, targets, tokenizer, recipe.row_tokens, total_batch(arguments), job.seed)
    fit_to_job(arguments, recipe, model.config.backbone_config, len(items))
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
        else np.ones(len(totals)),
    )


def _model(job: Job, start: Scorer | None) -> Loaded:
    recipe, (model, tokenizer) = job.recipe, job.new_model(start)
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
    if job.arguments.device.type == "cpu":
        use_plain_attention(model)
    return model, tokenizer
