"""EmoBERTa-CNN: an encoder, convolutions over each turn's tokens, and attention pooling.

This file is copied into every checkpoint. Equation numbers are those of the EmoBERTa-CNN paper.
Shapes: B rows, L tokens a row, T turns a row, H the encoder's width, F features, C labels.
"""

import inspect
import shutil
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass
from itertools import count
from operator import itemgetter
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.compiler import is_compiling
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.utils.rnn import pad_sequence
from transformers import AttentionInterface, AutoModel, PreTrainedModel, initialization
from transformers.modeling_outputs import BaseModelOutput
from transformers.utils import ModelOutput, can_return_tuple

try:  # loaded from a checkpoint
    from .configuration_emoberta_cnn import EmoBertaCnnConfig  # type: ignore[misc]
    from .tokenization_emoberta_cnn import strongest_passage  # type: ignore[misc]
except ImportError:  # installed as a top-level module
    from configuration_emoberta_cnn import EmoBertaCnnConfig
    from tokenization_emoberta_cnn import strongest_passage

UNSEEN = torch.finfo(torch.float16).min / 2  # added to an attention score; finite, since padding sees no token at all
CACHING_ATTENTION = "emoberta_caching"


@dataclass
class EmoBertaCnnOutput(ModelOutput):
    """`pooler_output` (B, F) is the last turn's vector, and `turn_vectors` (B, T, F) every turn's."""

    last_hidden_state: Tensor | None = None
    pooler_output: Tensor | None = None
    turn_vectors: Tensor | None = None
    token_shares: Tensor | None = None  # (B, L, F): a turn's vector is the sum of its tokens' shares
    turn_counts: Tensor | None = None  # (B,): turns past a row's count are padding
    hidden_states: tuple[Tensor, ...] | None = None
    attentions: tuple[Tensor, ...] | None = None


@dataclass
class EmoBertaCnnClassifierOutput(ModelOutput):
    """`logits` (B, C) is for the last turn. `output_turns=True` adds `turn_logits` (B, T, C) and `token_logits`."""

    loss: Tensor | None = None
    logits: Tensor | None = None
    turn_logits: Tensor | None = None
    token_logits: Tensor | None = None  # (B, L, C): each token's part of its turn's logits, the bias aside
    hidden_states: tuple[Tensor, ...] | None = None
    attentions: tuple[Tensor, ...] | None = None


def positions(real: Tensor) -> Tensor:
    """Each token's place in its row, wherever the padding is."""
    return (real.long().cumsum(1) - 1).clamp(min=0)


def last_turn(values: Tensor, counts: Tensor) -> Tensor:
    return values[torch.arange(values.shape[0], device=values.device), counts - 1]


def one_passage_each(
    config: EmoBertaCnnConfig,
    input_ids: Tensor,
    attention_mask: Tensor | None,
    choose: Callable[[list[Tensor]], Tensor],
) -> tuple[Tensor, Tensor]:
    """Ids and a mask that fit the encoder. The tokenizer gives an overlong turn as passages between mask tokens."""
    chosen = []
    for row in input_ids if attention_mask is None else map(torch.masked_select, input_ids, attention_mask.bool()):
        first, *others = row.tensor_split((row == config.mask_token_id).nonzero().flatten().tolist())
        chosen.append(choose([first, *(part[1:] for part in others)]))
    return pad_sequence(chosen, batch_first=True), pad_sequence(list(map(torch.ones_like, chosen)), batch_first=True)


def has_passages(
    config: EmoBertaCnnConfig, input_ids: Tensor, position_ids: Tensor | None, inputs_embeds: Tensor | None
) -> bool:
    overlong = config.whole_turns and position_ids is None and input_ids.shape[1] > config.max_tokens
    if overlong and inputs_embeds is not None:
        raise ValueError(f"inputs_embeds can hold {config.max_tokens} tokens; tokenise with truncation=True")
    return overlong


def single_turn_ids(config: EmoBertaCnnConfig, inputs_embeds: Tensor | None, attention_mask: Tensor | None) -> Tensor:
    """Stand-ins for missing `input_ids`: the special tokens where a lone turn has them, and -1 elsewhere."""
    if inputs_embeds is None:
        raise ValueError("give input_ids or inputs_embeds")
    real = (torch.ones_like(inputs_embeds[..., 0]) if attention_mask is None else attention_mask).bool()
    place = positions(real)
    ids = torch.where(real & (place == 0), config.cls_token_id, -1)
    if config.layout == "window":  # <s></s></s> turn </s></s></s>
        fences = (place == 1) | (place == 2) | (place >= place[:, -1:] - 2)
        ids = ids.masked_fill(real & fences, config.sep_token_id)
    return ids


class Packing:
    """Moves the real tokens of a padded batch into as few rows of that length as it can, and back again."""

    def __init__(self, real: Tensor) -> None:
        sizes, length = real.sum(1).tolist(), real.shape[1]
        starts = [0] * len(sizes)
        filled: list[int] = []
        for row in sorted(range(len(sizes)), key=sizes.__getitem__, reverse=True):
            target = next((number for number, used in enumerate(filled) if used + sizes[row] <= length), len(filled))
            if target == len(filled):
                filled.append(0)
            starts[row] = target * length + filled[target]
            filled[target] += sizes[row]
        places = (torch.tensor(starts, device=real.device)[:, None] + positions(real))[real]
        self.real, self.rows, self.places = real, len(filled), (places // length, places % length)

    def pack(self, values: Tensor) -> Tensor:
        return values.new_zeros(self.rows, *values.shape[1:]).index_put(self.places, values[self.real])

    def unpack(self, values: Tensor) -> Tensor:
        return values.new_zeros(len(self.real), *values.shape[1:]).index_put((self.real,), values[self.places])


def attention_for_any_shape(tokens: Tensor) -> AbstractContextManager[Any]:
    """Keeps prediction on a GPU off cuDNN's attention, which compiles for each new shape. Chats seldom repeat one.

    With gradients the choice is left alone, since checkpointing repeats a layer later and needs the same kernel.
    """
    if not tokens.is_cuda or torch.is_grad_enabled() or is_compiling():
        return nullcontext()
    return sdpa_kernel([SDPBackend.EFFICIENT_ATTENTION, SDPBackend.FLASH_ATTENTION, SDPBackend.MATH])


def caching_attention(
    module: nn.Module, query: Tensor, key: Tensor, value: Tensor, mask: Tensor, with_past: Any = None, **options: Any
) -> Any:
    """Ordinary attention, for an encoder that takes no cache. `with_past` adds the earlier keys and values."""
    if with_past:
        key, value = with_past(key, value)
    return AttentionInterface()["sdpa"](module, query, key, value, mask, **options)


class TurnConvolution(nn.Module):
    """Equation 7, before the ReLU: filters over `size` tokens. Tokens of other turns count as zeros.

    A `Conv1d` cannot do that, since what lies beyond a turn's edge differs from window to window. Here one product
    gives what each token adds at each place in a window, and a window sums its own terms.
    """

    def __init__(self, width: int, filters: int, size: int) -> None:
        super().__init__()
        self.size = size
        self.taps = nn.Linear(width, size * filters, bias=False)
        self.bias = nn.Parameter(torch.zeros(filters))

    def forward(self, states: Tensor, turn: Tensor) -> Tensor:
        """(B, L, H) to (B, L, filters)."""
        flat, length = turn.flatten(), turn.shape[1]
        here, place = torch.arange(flat.shape[0], device=turn.device), torch.arange(self.size, device=turn.device)
        near = here[:, None] + place - (self.size - 1) // 2  # (B * L, size)
        inside = (near >= 0) & (near // length == here[:, None] // length)
        near = near * inside
        inside = inside & (flat[near] == flat[:, None])
        terms = nn.functional.embedding(near * self.size + place, self.taps(states).view(-1, self.bias.shape[0]))
        sums = inside[:, None].to(terms.dtype) @ terms  # (B * L, 1, filters)
        return sums.view(turn.shape[0], length, -1) + self.bias.to(sums.dtype)


class CnnHead(nn.Module):
    def __init__(self, config: EmoBertaCnnConfig) -> None:
        super().__init__()
        width = config.backbone_config.hidden_size
        self.pooling = config.pooling
        self.size = config.num_filters * len(config.kernel_sizes)
        self.convolutions = nn.ModuleList(TurnConvolution(width, config.num_filters, k) for k in config.kernel_sizes)
        if self.pooling == "attention":
            self.projection = nn.Linear(self.size, self.size)  # W and b
            self.context = nn.Linear(self.size, 1, bias=False)  # E

    def forward(self, states: Tensor, turn: Tensor, member: Tensor, opens: Tensor) -> Tensor:
        features = torch.cat([each(states, turn) for each in self.convolutions], -1).relu()  # (B, L, F)
        if self.pooling == "max":
            index = turn[..., None].expand_as(features)
            peaks = features.new_zeros(member.shape[0], member.shape[1] + 1, self.size)
            is_peak = (features == peaks.scatter_reduce(1, index, features, "amax").gather(1, index)).to(features.dtype)
            ties = torch.zeros_like(peaks).scatter_add(1, index, is_peak).gather(1, index)
            return features * is_peak / ties.clamp(min=1)
        if self.pooling == "attention":
            scores = self.context(self.projection(features).tanh()).transpose(1, 2).float()  # equation 8; (B, 1, L)
        else:
            scores = torch.zeros_like(turn[:, None], dtype=torch.float)
        weights = torch.where(member, scores, -1e30).softmax(-1) * member  # equation 9; (B, T, L)
        return weights.sum(1)[..., None].to(features.dtype) * features  # the terms of equation 10


class FirstTokenHead(nn.Module):
    """One layer on the token that opens a turn: tanh as in EmoBERTa, or the `dense` head's ReLU."""

    def __init__(self, config: EmoBertaCnnConfig) -> None:
        super().__init__()
        width = config.backbone_config.hidden_size
        self.size = config.dense_size if config.head == "dense" else width
        self.dense = nn.Linear(width, self.size)
        self.activation = nn.ReLU() if config.head == "dense" else nn.Tanh()

    def forward(self, states: Tensor, turn: Tensor, member: Tensor, opens: Tensor) -> Tensor:
        return self.activation(self.dense(states)) * opens[..., None]


def match_file_modes(folder: Path) -> None:
    """Give weights the mode of the config beside them. safetensors lets only their owner read them."""
    for weights in folder.glob("*.safetensors"):
        with suppress(OSError):  # not every file system has modes
            shutil.copymode(folder / "config.json", weights)


class EmoBertaCnnPreTrainedModel(PreTrainedModel):
    config_class = EmoBertaCnnConfig
    config: EmoBertaCnnConfig
    base_model_prefix = "emoberta"
    supports_gradient_checkpointing = True
    _supports_sdpa = True

    def __init__(self, config: EmoBertaCnnConfig) -> None:
        super().__init__(config)
        # Saving one class would otherwise record only that class.
        config.auto_map = {
            "AutoConfig": "configuration_emoberta_cnn.EmoBertaCnnConfig",
            "AutoModel": "modeling_emoberta_cnn.EmoBertaCnnModel",
            "AutoModelForSequenceClassification": "modeling_emoberta_cnn.EmoBertaCnnForSequenceClassification",
        }

    def save_pretrained(self, save_directory: Any, *args: Any, **kwargs: Any) -> None:
        super().save_pretrained(save_directory, *args, **kwargs)
        match_file_modes(Path(save_directory))

    def _init_weights(self, module: nn.Module) -> None:
        super()._init_weights(module)
        if isinstance(module, TurnConvolution):
            initialization.zeros_(module.bias)


class EmoBertaCnnModel(EmoBertaCnnPreTrainedModel):
    """The encoder's states, and one pooled vector for each turn."""

    _keys_to_ignore_on_load_unexpected = [r"^classifier\."]  # noqa: RUF012

    def __init__(self, config: EmoBertaCnnConfig, backbone: PreTrainedModel | None = None) -> None:
        super().__init__(config)
        self.backbone = backbone or AutoModel.from_config(config.backbone_config, **config.backbone_traits.options)
        self.backbone.config._attn_implementation = self.backbone.config._attn_implementation or "sdpa"
        self.head = CnnHead(config) if config.head == "cnn" else FirstTokenHead(config)
        # transformers renamed this argument within the versions that a checkpoint must run on.
        takes = inspect.signature(self.backbone.forward).parameters
        self.cache_argument = next((name for name in ("cache", "past_key_values") if name in takes), None)
        self.post_init()

    def get_input_embeddings(self) -> nn.Module:
        return self.backbone.get_input_embeddings()

    def set_input_embeddings(self, value: nn.Module) -> None:
        self.backbone.set_input_embeddings(value)

    @can_return_tuple
    def forward(
        self,
        input_ids: Tensor | None = None,
        attention_mask: Tensor | None = None,
        position_ids: Tensor | None = None,
        inputs_embeds: Tensor | None = None,
        cache: Any = None,
        output_attentions: bool | None = None,
        output_hidden_states: bool | None = None,
    ) -> EmoBertaCnnOutput:
        """
        Args:
            input_ids: (B, L). Each turn opens with the class token.
            position_ids: From 0. Starting again at 0 packs another, unrelated sequence into the row. Without
                them, the rows of a padded batch are packed that way for the encoder.
            inputs_embeds: Vectors to use for the tokens; `input_ids` mark the turns; without them a row is one turn.
            cache: Keys and values of the earlier turns of one dialogue. The new turns' are added to it.
        """
        config = self.config
        if input_ids is None:
            input_ids = single_turn_ids(config, inputs_embeds, attention_mask)
        if has_passages(config, input_ids, position_ids, inputs_embeds):  # choosing takes labels, so the first stands
            input_ids, attention_mask = one_passage_each(config, input_ids, attention_mask, itemgetter(0))
        real = torch.ones_like(input_ids, dtype=torch.bool) if attention_mask is None else attention_mask.bool()
        opens = (input_ids == config.cls_token_id) & real
        if config.compact_speakers and config.layout == "dialogue":
            opens = opens | ((input_ids == config.sep_token_id) & real)
        turn = opens.long().cumsum(1) * real  # from 1; padding is 0

        tokens = input_ids if inputs_embeds is None else inputs_embeds
        wanted = {"output_attentions": output_attentions, "output_hidden_states": output_hidden_states}
        # Attention weights would come in the packed shape, and a traced graph would keep this batch's packing.
        as_given = output_attentions or config.output_attentions or torch.jit.is_tracing() or is_compiling()
        if as_given or attention_mask is None or position_ids is not None or cache is not None:
            encoded = self._encode(tokens, real, turn, position_ids, cache, **wanted)
        else:
            encoded = self._encode_packed(tokens, real, turn, **wanted)

        counts = opens.long().sum(1)
        if config.layout == "window":
            turn = turn * (opens | self._in_target(input_ids, opens))
        numbers = torch.arange(counts.max(), device=turn.device) + 1  # type: ignore[call-overload]
        member = turn[:, None] == numbers[:, None]  # (B, T, L)
        shares = self.head(encoded.last_hidden_state, turn, member, opens)
        vectors = member.to(shares.dtype) @ shares
        return EmoBertaCnnOutput(
            last_hidden_state=encoded.last_hidden_state,
            pooler_output=last_turn(vectors, counts),
            turn_vectors=vectors,
            token_shares=shares,
            turn_counts=counts,
            hidden_states=encoded.hidden_states,
            attentions=encoded.attentions,
        )

    def _encode(
        self, tokens: Tensor, real: Tensor, turn: Tensor, position_ids: Tensor | None, cache: Any, **wanted: Any
    ) -> Any:
        """`tokens` are ids or vectors."""
        past = 0 if cache is None else cache.get_seq_length()
        if position_ids is None:
            position_ids = positions(real) + past
        sequence = ((position_ids == 0) & real).long().cumsum(1)

        # Turn-causal: a token sees its own turn and the earlier turns of its sequence.
        sees = (sequence[:, :, None] == sequence[:, None]) & (turn[:, :, None] >= turn[:, None]) & real[:, None]
        mask = torch.where(sees, 0.0, UNSEEN).to(self.dtype)[:, None]
        mask = mask if cache is None else nn.functional.pad(mask, (past, 0))
        with attention_for_any_shape(tokens):
            return self.backbone(
                **{"inputs_embeds" if tokens.is_floating_point() else "input_ids": tokens},
                attention_mask=self._layer_masks(mask, position_ids, past),
                position_ids=position_ids + self.config.first_position,
                return_dict=True,
                **wanted,
                **self._cache_options(cache),
            )

    def _encode_packed(self, tokens: Tensor, real: Tensor, turn: Tensor, **wanted: Any) -> Any:
        """The same states, with less of the encoder's work spent on padding."""
        packing = Packing(real)
        if packing.rows == len(real):
            return self._encode(tokens, real, turn, None, None, **wanted)
        tokens, real, turn, position_ids = map(packing.pack, (tokens, real, turn, positions(real)))
        encoded = self._encode(tokens, real, turn, position_ids, None, **wanted)
        hidden_states = encoded.hidden_states and tuple(map(packing.unpack, encoded.hidden_states))
        return BaseModelOutput(packing.unpack(encoded.last_hidden_state), hidden_states)

    def _layer_masks(self, mask: Tensor, position_ids: Tensor, past: int) -> Tensor | dict[str, Tensor]:
        """A sliding layer sees less. Its reach is counted in positions, so packing and a cache do not change it."""
        if not self.config.backbone_traits.has_sliding_layers:
            return mask
        cached = torch.arange(past, device=mask.device).expand(position_ids.shape[0], -1)
        distance = (position_ids[:, :, None] - torch.cat([cached, position_ids], 1)[:, None]).abs()
        far = distance[:, None] > self.config.backbone_config.sliding_window
        return {"full_attention": mask, "sliding_attention": mask.masked_fill(far, UNSEEN)}

    def _cache_options(self, cache: Any) -> dict[str, Any]:
        if cache is None:
            return {}
        if self.cache_argument:
            return {self.cache_argument: cache}
        # This is never switched back, since other threads may be in the middle of a pass.
        AttentionInterface.register(CACHING_ATTENTION, caching_attention)
        self.backbone.config._attn_implementation = CACHING_ATTENTION
        layers = count()
        return {"with_past": lambda key, value: cache.update(key, value, next(layers))}

    def _in_target(self, input_ids: Tensor, opens: Tensor) -> Tensor:
        """The tokens between the two pairs of separators. Each window holds five separators."""
        is_separator = input_ids == self.config.sep_token_id
        seen = is_separator.long().cumsum(1) - 5 * (opens.long().cumsum(1) - 1)
        return (seen == 2) & ~is_separator


class EmoBertaCnnForSequenceClassification(EmoBertaCnnPreTrainedModel):
    """Labels turns."""

    accepts_loss_kwargs = False  # the loss is a mean, so Trainer must divide it when accumulating

    def __init__(self, config: EmoBertaCnnConfig, backbone: PreTrainedModel | None = None) -> None:
        """Pass a loaded `backbone` to start from its weights; `from_pretrained` is for finished checkpoints."""
        super().__init__(config)
        self.num_labels = config.num_labels
        self.emoberta = EmoBertaCnnModel(config, backbone)
        self.dropout = nn.Dropout(config.dropout)
        self.classifier = nn.Linear(self.emoberta.head.size, config.num_labels)
        self.post_init()

    @can_return_tuple
    def forward(
        self,
        input_ids: Tensor | None = None,
        attention_mask: Tensor | None = None,
        position_ids: Tensor | None = None,
        inputs_embeds: Tensor | None = None,
        labels: Tensor | None = None,
        cache: Any = None,
        output_turns: bool = False,
        output_attentions: bool | None = None,
        output_hidden_states: bool | None = None,
    ) -> EmoBertaCnnClassifierOutput:
        """`labels` is for the last turn of each row, as in any classifier.

        Classes may also be (B, T), one for each turn, with -100 for the turns to leave out.
        """
        if input_ids is not None and has_passages(self.config, input_ids, position_ids, inputs_embeds):
            input_ids, attention_mask = one_passage_each(self.config, input_ids, attention_mask, self._strongest)
        features = self.emoberta(
            input_ids,
            attention_mask,
            position_ids,
            inputs_embeds,
            cache,
            output_attentions,
            output_hidden_states,
            return_dict=True,
        )
        turn_logits = self.classifier(self.dropout(features.turn_vectors))
        logits = last_turn(turn_logits, features.turn_counts)
        loss = None if labels is None else self._loss(logits, turn_logits, labels)
        return EmoBertaCnnClassifierOutput(
            loss=loss,
            logits=logits,
            turn_logits=turn_logits if output_turns else None,
            token_logits=features.token_shares @ self.classifier.weight.T if output_turns else None,
            hidden_states=features.hidden_states,
            attentions=features.attentions,
        )

    def _loss(self, logits: Tensor, turn_logits: Tensor, labels: Tensor) -> Tensor:
        config = self.config
        if config.problem_type is None:  # transformers' rule; the pipeline reads the result to choose its activation
            several = "multi" if labels.is_floating_point() else "single"
            config.problem_type = "regression" if self.num_labels == 1 else f"{several}_label_classification"  # type: ignore[assignment]
        if config.problem_type == "regression":
            return nn.functional.mse_loss(logits.float(), labels.float().view_as(logits))
        if config.problem_type == "multi_label_classification":
            return nn.functional.binary_cross_entropy_with_logits(logits.float(), labels.float())
        scored = logits if labels.dim() == 1 else turn_logits.flatten(0, 1)
        return nn.functional.cross_entropy(scored.float(), labels.flatten())

    @torch.no_grad()
    def _strongest(self, passages: list[Tensor]) -> Tensor:
        if len(passages) == 1:
            return passages[0]
        config = self.config
        logits = torch.cat([self(ids[None], return_dict=True).logits for ids in passages]).float()
        exclusive = config.problem_type in (None, "single_label_classification") and self.num_labels > 1
        scores = (logits.softmax(-1) if exclusive else logits.sigmoid()).tolist()
        return passages[strongest_passage(scores, config.labels, config.negative_labels or (), config.upset_threshold)]


EmoBertaCnnModel.register_for_auto_class("AutoModel")
EmoBertaCnnForSequenceClassification.register_for_auto_class("AutoModelForSequenceClassification")
