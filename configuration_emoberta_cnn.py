"""Settings of an EmoBERTa-CNN model. This file is copied into every checkpoint."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, fields
from typing import Any, NamedTuple

import transformers

if int(transformers.__version__.partition(".")[0]) < 5:  # this is the first of a checkpoint's files that a model loads
    raise ImportError(
        f"EmoBERTa-CNN needs transformers version 5, and this is {transformers.__version__}. "
        'Upgrade with: pip install "transformers>=5"'
    )

from transformers import AutoConfig, PreTrainedConfig

FORMAT_VERSION = 2
MIN_TOKENS = 24  # room for the separators, a speaker's name and some text
USUAL_TOKENS = 512  # attention takes memory by the square of the length, so a longer sequence must be asked for


class Backbone(NamedTuple):
    """What the model must know of a type of encoder."""

    family: str  # types of one family have the same modules
    has_pooler: bool = False
    positions_follow_padding: bool = False  # they are numbered from just past the padding id
    has_sliding_layers: bool = False  # in which a token sees only those near it

    @property
    def options(self) -> dict[str, Any]:
        """For building the encoder without its pooler, which nothing would train."""
        return {"add_pooling_layer": False} if self.has_pooler else {}


ROBERTA = Backbone("bert", has_pooler=True, positions_follow_padding=True)
BACKBONES = {
    "roberta": ROBERTA,
    "xlm-roberta": ROBERTA,
    "camembert": ROBERTA,
    "bert": Backbone("bert", has_pooler=True),
    "distilbert": Backbone("distilbert"),
    "modernbert": Backbone("modernbert", has_sliding_layers=True),
}


def check_backbone(model_type: str) -> None:
    if model_type not in BACKBONES:
        raise ValueError(f"a {model_type!r} model cannot be the backbone; use one of: {', '.join(BACKBONES)}")


def setting(default: Any, help: str, *choices: str) -> Any:
    return field(default=default, metadata={"help": help} | ({"choices": choices} if choices else {}))


@dataclass
class ModelSettings:
    """The one list of a model's settings. Each is a field of the config and a flag of `train`.

    A default is also what a checkpoint that lacks the setting gets, so a new rule is off by default.
    """

    head: str = setting("cnn", "the paper's head, or one layer on the first token", "cnn", "first_token", "dense")
    kernel_sizes: list[int] = setting((3, 5, 7), "widths of the convolutions, in tokens")
    num_filters: int = setting(256, "filters of each convolution")
    pooling: str = setting("attention", "how the cnn head joins a turn's tokens", "attention", "max", "mean")
    dense_size: int = setting(512, "units of the dense head")
    dropout: float = setting(0.5, "dropout before the last linear layer")
    layout: str = setting("dialogue", "how a turn sees its context", "dialogue", "window", "utterance")
    speakers: str = setting("anonymous", "show speakers as letters, by name or not at all", "anonymous", "name", "none")
    max_tokens: int | None = setting(None, f"longest sequence (default: the encoder's limit, up to {USUAL_TOKENS})")
    chunk_tokens: int | None = setting(None, "start a new chunk of a dialogue here (default: the longest sequence)")
    future_turns: int = setting(0, "later turns that a window may hold")
    spell_emoji: bool = setting(True, "write emoji as words")
    compact_speakers: bool = setting(False, "one token, not three, for a dialogue's first two anonymous speakers")
    whole_turns: bool = setting(False, "read an overlong turn in passages, instead of cutting it (on in a new model)")


class EmoBertaCnnConfig(PreTrainedConfig):
    """Takes the fields of `ModelSettings`, and these.

    Args:
        backbone_config: The encoder's own config.
        negative_labels: The labels that add up to `trouble`. The default is those with a usual negative name.
        upset_threshold: A turn is `upset` when its `trouble` is above this.
        label_thresholds: In a multi-label model, the probability above which each label is given. The default is 0.5.
        cls_token_id: The token that opens a turn.
        sep_token_id: The token that fences a window's target, or opens the second speaker's turn.
        mask_token_id: The token between the passages of an overlong turn.
        languages: Codes of the languages that it was trained on, if they are known.
        lineage: Public models that this one descends from, oldest first.
        format_version: Version of the checkpoint format.
    """

    model_type = "emoberta-cnn"
    sub_configs = {"backbone_config": AutoConfig}  # noqa: RUF012
    keys_to_ignore_at_inference = ["turn_logits", "token_logits", "hidden_states", "attentions"]  # noqa: RUF012

    def __init__(
        self,
        backbone_config: PreTrainedConfig | dict[str, Any] | None = None,
        negative_labels: Sequence[str] | None = None,
        upset_threshold: float = 0.5,
        label_thresholds: dict[str, float] | None = None,
        cls_token_id: int = 0,
        sep_token_id: int = 2,
        mask_token_id: int | None = None,
        languages: Sequence[str] = (),
        lineage: Sequence[str] = (),
        format_version: int = FORMAT_VERSION,
        **kwargs: Any,
    ) -> None:
        if not isinstance(backbone_config, PreTrainedConfig):
            backbone_config = AutoConfig.for_model(**(backbone_config or {"model_type": "roberta"}))
        check_backbone(backbone_config.model_type)
        self.backbone_config: Any = backbone_config
        settings = ModelSettings(
            **{own.name: kwargs.pop(own.name) for own in fields(ModelSettings) if own.name in kwargs}
        )
        settings.kernel_sizes = list(settings.kernel_sizes)
        settings.max_tokens = settings.max_tokens or min(self.encoder_limit, USUAL_TOKENS)
        for name, value in asdict(settings).items():
            setattr(self, name, value)
        self.negative_labels = None if negative_labels is None else list(negative_labels)
        self.upset_threshold = upset_threshold
        self.label_thresholds = label_thresholds
        self.cls_token_id = cls_token_id
        self.sep_token_id = sep_token_id
        self.mask_token_id = mask_token_id
        self.languages = list(languages)
        self.lineage = list(lineage)
        self.format_version = format_version
        self._check()
        super().__init__(**kwargs)

    @property
    def settings(self) -> dict[str, Any]:
        return {own.name: getattr(self, own.name) for own in fields(ModelSettings)}

    @property
    def labels(self) -> list[str]:
        names: Any = self.id2label
        return [names[index] for index in range(len(names))]

    @property
    def backbone_traits(self) -> Backbone:
        return BACKBONES[self.backbone_config.model_type]

    @property
    def first_position(self) -> int:
        return self.backbone_config.pad_token_id + 1 if self.backbone_traits.positions_follow_padding else 0

    @property
    def encoder_limit(self) -> int:
        return self.backbone_config.max_position_embeddings - self.first_position

    def _check(self) -> None:
        if self.format_version > FORMAT_VERSION:
            raise ValueError(f"this checkpoint has format {self.format_version}; upgrade emoberta-cnn to open it")
        for own in fields(ModelSettings):
            choices, value = own.metadata.get("choices"), getattr(self, own.name)
            if choices and value not in choices:
                raise ValueError(f"{own.name} must be one of {', '.join(choices)}, not {value!r}")
        if not 0 <= self.dropout <= 1:
            raise ValueError("dropout must be from 0 to 1")
        if not self.kernel_sizes or min(*self.kernel_sizes, self.num_filters) < 1:
            raise ValueError("kernel_sizes and num_filters must be positive")
        if not MIN_TOKENS <= self.max_tokens <= self.encoder_limit:
            raise ValueError(f"max_tokens must be from {MIN_TOKENS} to {self.encoder_limit} for this backbone")
        if self.chunk_tokens is not None and self.chunk_tokens < MIN_TOKENS:
            raise ValueError(f"chunk_tokens must be {MIN_TOKENS} or more")
        if self.future_turns and self.layout != "window":
            raise ValueError("future_turns needs the window layout")


EmoBertaCnnConfig.register_for_auto_class()
