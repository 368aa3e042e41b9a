"""Settings of an EmoBERTa-CNN model. This file is copied into every checkpoint."""

from collections.abc import Sequence
from typing import Any

from transformers import AutoConfig, PreTrainedConfig

FORMAT_VERSION = 1
ROBERTA_FAMILY = ("roberta", "xlm-roberta", "camembert")
BACKBONES = (*ROBERTA_FAMILY, "bert")
CHOICES = {
    "head": ("cnn", "first_token", "dense"),
    "pooling": ("attention", "max", "mean"),
    "layout": ("dialogue", "window", "utterance"),
    "speakers": ("anonymous", "name", "none"),
}
MIN_TOKENS = 24  # room for the separators, a speaker's name and some text


def check_backbone(model_type: str) -> None:
    if model_type not in BACKBONES:
        raise ValueError(f"a {model_type!r} model cannot be the backbone; use one of: {', '.join(BACKBONES)}")


class EmoBertaCnnConfig(PreTrainedConfig):
    """
    Args:
        backbone_config: The encoder's own config.
        head: `cnn`, `first_token` (the EmoBERTa baseline) or `dense` (a ReLU layer on the first token).
        kernel_sizes: Widths of the convolutions, in tokens.
        num_filters: Filters of each convolution.
        pooling: How the `cnn` head joins a turn's tokens: `attention`, `max` or `mean`.
        dense_size: Units of the `dense` head.
        dropout: Dropout before the last linear layer.
        layout: `dialogue` (one pass over a conversation), `window` (one sequence a turn) or `utterance` (no context).
        speakers: Show speakers as letters (`anonymous`), by `name`, or not at all (`none`).
        max_tokens: Longest sequence. The default is the encoder's limit.
        chunk_tokens: Where the `dialogue` layout starts a new chunk. Shorter is faster. The default is `max_tokens`.
        future_turns: Later turns that a `window` may hold.
        spell_emoji: Write emoji as words before tokenising.
        cls_token_id: The token that opens a turn.
        sep_token_id: The token that fences a window's target.
        lineage: Public models that this one descends from, oldest first.
        format_version: Version of the checkpoint format.
    """

    model_type = "emoberta-cnn"
    sub_configs = {"backbone_config": AutoConfig}  # noqa: RUF012
    keys_to_ignore_at_inference = ["turn_logits", "token_logits", "hidden_states", "attentions"]  # noqa: RUF012

    def __init__(
        self,
        backbone_config: PreTrainedConfig | dict[str, Any] | None = None,
        head: str = "cnn",
        kernel_sizes: Sequence[int] = (3, 5, 7),
        num_filters: int = 256,
        pooling: str = "attention",
        dense_size: int = 512,
        dropout: float = 0.5,
        layout: str = "dialogue",
        speakers: str = "anonymous",
        max_tokens: int | None = None,
        chunk_tokens: int | None = None,
        future_turns: int = 0,
        spell_emoji: bool = True,
        cls_token_id: int = 0,
        sep_token_id: int = 2,
        lineage: Sequence[str] = (),
        format_version: int = FORMAT_VERSION,
        **kwargs: Any,
    ) -> None:
        if not isinstance(backbone_config, PreTrainedConfig):
            backbone_config = AutoConfig.for_model(**(backbone_config or {"model_type": "roberta"}))
        check_backbone(backbone_config.model_type)
        self.backbone_config: Any = backbone_config
        self.head = head
        self.kernel_sizes = list(kernel_sizes)
        self.num_filters = num_filters
        self.pooling = pooling
        self.dense_size = dense_size
        self.dropout = dropout
        self.layout = layout
        self.speakers = speakers
        self.max_tokens = max_tokens or self.encoder_limit
        self.chunk_tokens = chunk_tokens
        self.future_turns = future_turns
        self.spell_emoji = spell_emoji
        self.cls_token_id = cls_token_id
        self.sep_token_id = sep_token_id
        self.lineage = list(lineage)
        self.format_version = format_version
        self._check()
        super().__init__(**kwargs)

    @property
    def labels(self) -> list[str]:
        names: Any = self.id2label
        return [names[index] for index in range(len(names))]

    @property
    def first_position(self) -> int:
        """RoBERTa numbers its positions from just past the padding id."""
        backbone = self.backbone_config
        return backbone.pad_token_id + 1 if backbone.model_type in ROBERTA_FAMILY else 0

    @property
    def encoder_limit(self) -> int:
        return self.backbone_config.max_position_embeddings - self.first_position

    def _check(self) -> None:
        if self.format_version > FORMAT_VERSION:
            raise ValueError(f"this checkpoint has format {self.format_version}; upgrade emoberta-cnn to open it")
        for name, choices in CHOICES.items():
            if getattr(self, name) not in choices:
                raise ValueError(f"{name} must be one of {', '.join(choices)}, not {getattr(self, name)!r}")
        if not self.kernel_sizes or min(*self.kernel_sizes, self.num_filters) < 1:
            raise ValueError("kernel_sizes and num_filters must be positive")
        if not MIN_TOKENS <= self.max_tokens <= self.encoder_limit:
            raise ValueError(f"max_tokens must be from {MIN_TOKENS} to {self.encoder_limit} for this backbone")
        if self.chunk_tokens is not None and self.chunk_tokens < MIN_TOKENS:
            raise ValueError(f"chunk_tokens must be {MIN_TOKENS} or more")
        if self.future_turns and self.layout != "window":
            raise ValueError("future_turns needs the window layout")


EmoBertaCnnConfig.register_for_auto_class()
