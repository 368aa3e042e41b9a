"""One training run, from a recipe to a model folder."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import torch
from datasets import Dataset
from transformers import EarlyStoppingCallback, TrainingArguments, set_seed

from emoberta_cnn.data import limits
from emoberta_cnn.data.table import label_names
from emoberta_cnn.errors import InputError, log
from emoberta_cnn.evaluation.contamination import tainted
from emoberta_cnn.hub.cards import model_card
from emoberta_cnn.hub.push import open_repo, push_model
from emoberta_cnn.locate import RUN_RECORD, model_settings, run_record
from emoberta_cnn.models import Loaded, is_ours, keep_layers, new_model
from emoberta_cnn.training import folder, lora, record
from emoberta_cnn.training.arguments import fit_to_job, make_arguments, total_batch
from emoberta_cnn.training.attention import use_plain_attention
from emoberta_cnn.training.calibration import adjusted, best_temperature, fold_in, share_offsets
from emoberta_cnn.training.examples import Collator, make_items
from emoberta_cnn.training.mixture import Part, load_parts, mix
from emoberta_cnn.training.recipe import Recipe, load_recipe
from emoberta_cnn.training.targets import part_targets
from emoberta_cnn.training.trainer import TurnTrainer

CPU_BACKBONE, GPU_BACKBONE = "sentence-transformers/all-MiniLM-L6-v2", "FacebookAI/roberta-base"


def train(recipe: str | Path | None = None, **settings: Any) -> dict[str, Any]:
    """Train a model into `output_dir`, and return the facts of the run. An unfinished run there is resumed.

    `settings` are the flags of `emoberta-cnn train`, with underscores.
    """
    plan = load_recipe(recipe, **settings)
    arguments = make_arguments(plan)
    plan.backbone = plan.backbone or (CPU_BACKBONE if arguments.device.type == "cpu" else GPU_BACKBONE)
    output = Path(str(arguments.output_dir))
    folder.check_usable(output)
    repo = (arguments.hub_model_id or output.resolve().name) if plan.arguments.get("push_to_hub") else None
    if repo:
        open_repo(repo, "model", plan.public, arguments.hub_token)  # any fault shows now, not after training

    seed = arguments.seed if arguments.data_seed is None else arguments.data_seed
    with arguments.main_process_first(desc="reading data"):
        parts = load_parts(plan, seed)
    table, places = mix(parts, plan.roughen, seed)
    run = folder.fingerprint(plan, table)
    checkpoint = arguments.resume_from_checkpoint or folder.last_checkpoint(output, run)
    trainer = _trainer(plan, arguments, parts, table, places, seed)
    trainer.accelerator.wait_for_everyone()
    if arguments.should_save:
        folder.mark_started(output, run)
    if checkpoint:
        log.info("Resuming from %s", checkpoint)
    seconds = trainer.train(resume_from_checkpoint=str(checkpoint) if checkpoint else None).metrics["train_runtime"]
    facts = _finish(trainer, plan, parts, seconds)
    if repo and arguments.should_save:
        push_model(output, repo, plan.public, arguments.hub_token)
    return facts


def _trainer(
    plan: Recipe, arguments: TrainingArguments, parts: list[Part], table: Dataset, places: list[int], seed: int
) -> TurnTrainer:
    labels = label_names(table)
    if not 2 <= len(labels) <= limits.LABELS:
        raise InputError(f"training needs 2 to {limits.LABELS} labels and found {len(labels)}; see --label-column")
    set_seed(arguments.seed)
    model, tokenizer = _model(plan, labels)
    if arguments.device.type == "cpu":
        use_plain_attention(model)
    targets = np.concatenate([part_targets(part, labels, plan, str(arguments.device)) for part in parts])[places]
    if plan.teacher:
        model.config.lineage += tainted(model_settings(plan.teacher)["lineage"])
    items = make_items(table, targets, tokenizer, plan.row_tokens, total_batch(arguments), seed)
    fit_to_job(arguments, plan, model.config.backbone_config, len(items))
    log.info("Training %s on %d turns with the labels %s.", plan.backbone, targets.any(1).sum(), ", ".join(labels))
    totals = targets.sum(0)
    # With few steps an epoch, dev can stand still for several epochs before learning starts.
    patience = max(plan.patience, plan.patience * 30 * total_batch(arguments) // len(items))
    return TurnTrainer(
        model=model,
        args=arguments,
        processing_class=tokenizer,
        train_dataset=items,
        eval_dataset=[part for part in parts if part.dev is not None],
        data_collator=Collator(targets, tokenizer.opener, plan.row_tokens),
        callbacks=[EarlyStoppingCallback(patience)] if patience and arguments.load_best_model_at_end else [],
        head_learning_rate=plan.head_learning_rate,
        class_weights=totals.mean() / totals if plan.class_weights else np.ones(len(labels)),
    )


def _model(plan: Recipe, labels: list[str]) -> Loaded:
    model, tokenizer = new_model(str(plan.backbone), labels, **plan.model_settings)
    if plan.layers:
        keep_layers(model, plan.layers)
    encoder: Any = model.emoberta.backbone
    encoder.config.hidden_dropout_prob = plan.encoder_dropout
    encoder.config.attention_probs_dropout_prob = plan.attention_dropout
    for name, module in encoder.named_modules():
        if isinstance(module, torch.nn.Dropout):
            module.p = plan.attention_dropout if name.endswith("self.dropout") else plan.encoder_dropout
    if plan.lora_rank:
        lora.add_adapters(encoder, plan.lora_rank)
        lora.resume_adapters(model, Path(str(plan.backbone)))
    encoder.embeddings.requires_grad_(plan.train_embeddings)
    return model, tokenizer


def _finish(trainer: TurnTrainer, plan: Recipe, parts: list[Part], seconds: float) -> dict[str, Any]:
    from emoberta_cnn.training.curves import draw_curves

    model = trainer.accelerator.unwrap_model(trainer.model, keep_fp32_wrapper=False)  # final scores are fp32
    judged = trainer.judge_dev()
    collator: Any = trainer.data_collator
    trained = collator.targets.sum(0) * trainer.class_weights.cpu().numpy()
    offsets = share_offsets(model.config.labels, trained, judged) if plan.match_dev_shares else {}
    temperature = best_temperature(judged, offsets) if plan.calibrate else 1.0
    fold_in(model.classifier, model.config.labels, temperature, offsets)
    dev = zip([part for part in parts if part.dev is not None], judged, strict=True)
    inherited = [each for name in (plan.backbone, plan.teacher) if name for each in _earlier_data(name)]
    public = {part.data.name for part in parts if part.data.corpus}
    facts: dict[str, Any] = {
        "recipe": record.public_recipe(plan, trainer.args),
        "data": [record.data_facts(part) for part in parts],
        "inherited_data": list({each["name"]: each for each in inherited if each["name"] not in public}.values()),
        "temperature": temperature,
        "seconds": seconds,
        "scores": [
            record.dev_facts(part, adjusted(own, temperature, offsets), model.config.lineage) for part, own in dev
        ],
        "history": trainer.state.log_history,
    }
    if trainer.args.should_save:
        with folder.finishing(Path(str(trainer.args.output_dir))) as draft:
            trainer._save(str(draft))
            (draft / RUN_RECORD).write_text(json.dumps(facts, indent=1), encoding="utf-8")
            (draft / "README.md").write_text(model_card(model.config, facts), encoding="utf-8")
            draw_curves(facts["history"], draft / "curves.png")
    return facts


def _earlier_data(name: str) -> list[dict[str, Any]]:
    """What a backbone or teacher of ours was trained on: its terms still apply."""
    facts = run_record(name) if is_ours(name) else {}
    return [*facts.get("data", []), *facts.get("inherited_data", [])]
