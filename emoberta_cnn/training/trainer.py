"""Trainer, with a loss over every labelled turn, two learning rates and scores on whole conversations."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits
from transformers import PrinterCallback, ProgressCallback, Trainer

from emoberta_cnn.errors import log
from emoberta_cnn.evaluation.answers import Answers
from emoberta_cnn.evaluation.matching import collect_answers
from emoberta_cnn.inference.scoring import Scorer
from emoberta_cnn.models.scheme import MULTI_LABEL
from emoberta_cnn.models.slim import ENCODER
from emoberta_cnn.training import lora
from emoberta_cnn.training.examples import IGNORED
from emoberta_cnn.training.job import torch_scorer

DEV_METRICS = ("weighted_f1", "macro_f1", "micro_f1", "accuracy", "loss")


class QuietProgress(ProgressCallback):
    """The bar alone. The numbers go to `trainer_state.json` and the curves."""

    def on_log(self, *args: Any, **kwargs: Any) -> None:
        return


class TurnTrainer(Trainer):
    """`eval_dataset` is a list of the mixture's parts, and a dev score is the mean over them."""

    model: Any
    processing_class: Any

    def __init__(self, *, head_learning_rate: float, class_weights: np.ndarray, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.head_learning_rate = head_learning_rate
        self.class_weights = torch.tensor(class_weights, dtype=torch.float, device=self.args.device)
        self.model_accepts_loss_kwargs = True  # so that Trainer counts the labelled turns of the whole batch
        self.tally = torch.zeros(2, device=self.args.device)  # right answers and turns since the last log
        self.remove_callback(PrinterCallback)
        if self.pop_callback(ProgressCallback):
            self.add_callback(QuietProgress)

    def compute_loss(  # type: ignore[override]
        self, model: Any, inputs: dict[str, Any], return_outputs: bool = False, num_items_in_batch: Any = None
    ) -> torch.Tensor:
        """The mean over the turns of all processes and accumulation steps, however they are spread."""
        targets, labels = inputs.pop("targets"), inputs.pop("labels")
        logits = model(**inputs, output_turns=True).turn_logits.float()
        self.tally += torch.stack([(logits.argmax(-1) == labels).sum(), (labels != IGNORED).sum()])
        smoothing = self.args.label_smoothing_factor
        if self.model.config.problem_type == MULTI_LABEL:
            targets = (1 - smoothing) * targets + smoothing / 2
            losses = binary_cross_entropy_with_logits(logits, targets, pos_weight=self.class_weights, reduction="none")
            total = losses[labels != IGNORED].sum()
        else:
            targets = (1 - smoothing) * targets + smoothing * targets.mean(-1, keepdim=True)
            total = -(self.class_weights * targets * logits.log_softmax(-1)).sum()
        return total * self.args.world_size / num_items_in_batch.clamp(min=1)

    def create_optimizer(self, model: Any = None) -> Any:
        if self.optimizer is None:
            decayed = set(self.get_decay_parameter_names(self.model))
            groups: dict[tuple[float, float], list[torch.Tensor]] = {}
            for name, parameter in self.model.named_parameters():
                if parameter.requires_grad:
                    rate = self.args.learning_rate if name.startswith(ENCODER) else self.head_learning_rate
                    groups.setdefault((rate, self.args.weight_decay * (name in decayed)), []).append(parameter)
            kind, settings = self.get_optimizer_cls_and_kwargs(self.args, self.model)
            listed = [{"params": each, "lr": rate, "weight_decay": decay} for (rate, decay), each in groups.items()]
            self.optimizer = kind(listed, **settings)
        return self.optimizer

    def scorer(self) -> Scorer:
        return torch_scorer(self.model, self.processing_class)

    def dev_answers(self, parts: Any = None) -> list[Answers]:
        scorer, parts = self.scorer(), parts or self.eval_dataset
        return [collect_answers(scorer, part.dev, part.data.corpus) for part in parts]

    def evaluate(
        self, eval_dataset: Any = None, ignore_keys: list[str] | None = None, metric_key_prefix: str = "eval"
    ) -> dict[str, float]:
        """`ignore_keys` has nothing to act on: no output but the turns' logits is gathered."""
        # With no label to leave out, micro F1 is accuracy.
        scores = [{"micro_f1": own["accuracy"]} | own for own in map(Answers.scores, self.dev_answers(eval_dataset))]
        means = {name: float(np.mean([each[name] for each in scores])) for name in DEV_METRICS}
        # A small dev set often gives the same F1 again. The lower loss then wins, not the earlier, unsure model.
        means["selection_score"] = means["weighted_f1"] - 1e-6 * means["loss"]
        metrics = {f"{metric_key_prefix}_{name}": value for name, value in means.items()}
        shown = ", ".join(f"{100 * each['weighted_f1']:.1f}" for each in scores)
        log.info("Epoch %.3g: dev weighted F1 %s", self.state.epoch, shown)
        self.log(metrics)
        self.control = self.callback_handler.on_evaluate(self.args, self.state, self.control, metrics)
        return metrics

    def log(self, logs: dict[str, float], start_time: float | None = None) -> None:
        if "loss" in logs:
            right, turns = self.accelerator.reduce(self.tally).tolist()
            logs["accuracy"] = right / max(turns, 1)
            self.tally.zero_()
        super().log(logs, start_time)

    # Trainer has no public hook for what a checkpoint holds. Ours hold merged weights, so that any of them loads as
    # an ordinary model, and these three write and read that form.
    def _save(self, output_dir: str | None = None, state_dict: Any = None) -> None:
        if self.args.should_save:
            lora.save_merged(self.model, self.processing_class, Path(output_dir or str(self.args.output_dir)))

    def _load_from_checkpoint(self, resume_from_checkpoint: str, model: Any = None) -> None:
        lora.restore(self.model, Path(resume_from_checkpoint))

    def _load_best_model(self) -> None:
        self.accelerator.wait_for_everyone()
        lora.restore(self.model, Path(str(self.args.output_dir), Path(str(self.state.best_model_checkpoint)).name))
