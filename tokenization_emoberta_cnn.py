"""Turns to tokens. This file is copied into every checkpoint.

Each span that the model scores opens with a special token, which text can never produce. So the ids alone say which
turn a token belongs to:

    dialogue    <s>A: first <s>B: second <s>A: third
    (compact)   <s> first </s> second <s> third <s>C: fourth
    window      <s>A: first </s></s> B: second </s></s> A: third </s>
    utterance   <s>A: second </s>
"""

import inspect
import json
import math
import re
import unicodedata
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, groupby
from pathlib import Path
from string import ascii_uppercase
from typing import Any, NamedTuple

from transformers import BatchEncoding, PreTrainedTokenizerFast

SILENT_ROLES = frozenset({"system", "developer", "tool", "function", "function_call", "observation"})
CALM_LABELS = frozenset({"neutral", "none", "other", "others", "calm"})
NAME_TOKENS = 10
FRAME_TOKENS = {"dialogue": 1, "utterance": 2, "window": 6}  # the special tokens around a lone turn
OVERLAP = 16  # passages share one part in this many, so that no phrase is seen only in halves
BLOCK_CHARACTERS = 30_000  # tokenised at once, which takes hundreds of bytes a character
SLICE = re.compile(rf".{{1,{BLOCK_CHARACTERS}}}(?=\s|\Z)|.{{{BLOCK_CHARACTERS}}}", re.DOTALL)
SHAPES = 'a string, {"speaker": ..., "text": ...} or {"role": ..., "content": ...}'

# One character for one: curly quotes become straight, and stray Windows-1252 codes what they stood for.
STRAIGHT = str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"")
PLAIN = STRAIGHT | {c: bytes([c]).decode("cp1252", "replace").translate(STRAIGHT) for c in range(0x80, 0xA0)}
EMOJI = re.compile(r"([\u2600-\u27bf\U0001f300-\U0001faff])(?:\1|[\ufe0f\u200d\U0001f3fb-\U0001f3ff])*")
# Other emoji get their Unicode names. These ones' names mislead, or describe the picture and not the feeling.
FEELINGS = {
    "love heart": "❤♥😍🥰",
    "happy celebration": "🎉🥳",
    "very angry face": "😡🤬",
    "angry face": "😤",
    "upset face": "😩😫",
    "sad face": "😢😥😔🙁☹",
    "disgusting": "🤮🤢",
    "scared face": "😨😰",
    "surprised face": "😮😯🤯",
}
EMOJI_NAMES = {emoji: name for name, group in FEELINGS.items() for emoji in group}


class Turn(NamedTuple):
    """`row` is the caller's number for the turn, or None for one that serves only as context."""

    row: int | None
    conversation: Hashable
    speaker: Hashable
    text: str


class Scored(NamedTuple):
    """A turn to score: the `slot`-th span of its chunk, with its text at `start:stop`, perhaps `cut` short."""

    row: int
    slot: int
    start: int
    stop: int
    cut: bool


@dataclass
class Chunk:
    """One sequence for the encoder."""

    ids: list[int] = field(default_factory=list)
    slots: int = 0
    scored: list[Scored] = field(default_factory=list)


class PlacedId(int):
    """A token's id that knows its place in the text, wherever a layout moves it."""

    span: tuple[int, int]


Encoded = tuple[Turn, list[int]]


def is_silent(role: object, is_content: bool = True) -> bool:
    """System and tool messages are neither labelled nor context. Outside `content`, a developer is a person."""
    name = speaker_key(role)
    return name in SILENT_ROLES and (is_content or name != "developer")


def speaker_key(speaker: Any) -> Hashable:
    """What tells speakers apart: `Ana` and `ana ` are one, and a blank is nobody."""
    return " ".join(str(speaker).casefold().split()) or None if isinstance(speaker, str | int) else speaker


def well_formed(text: str) -> str:
    """JSON can hold half an emoji, which is no Unicode text."""
    return text if text.isascii() else text.encode(errors="replace").decode()


def strongest_passage(
    scores: Sequence[Sequence[float]], labels: Sequence[str], negative: Collection[str], threshold: float
) -> int:
    """Which passage speaks for an overlong turn: the most upset, if any is, or else the one with most feeling."""

    def strength(passage: int) -> tuple[float, float]:
        own = dict(zip(labels, scores[passage], strict=True))
        trouble = sum(own.get(label, 0) for label in negative)
        feeling = max((share for label, share in own.items() if label.lower() not in CALM_LABELS), default=0)
        return (trouble if trouble > threshold else 0), feeling

    return max(range(len(scores)), key=strength)


def content_text(content: object) -> str:
    """The words of a message's content, which is a string, nothing, or a list of parts."""
    if content is None or isinstance(content, str):
        return content or ""
    if isinstance(content, list) and all(isinstance(part, str | Mapping) for part in content):
        texts = (part if isinstance(part, str) else _part_text(part) for part in content)
        return "\n".join(text for text in texts if isinstance(text, str))
    raise TypeError(f"a message's text must be a string or a list of parts, not {type(content).__name__}")


def _part_text(part: Mapping[str, Any]) -> object:
    """Only a text part's `value` is words. An image's is its address."""
    text = part.get("text")
    if isinstance(text, Mapping):
        return text.get("value")
    return part.get("value") if text is None and "text" in str(part.get("type", "text")).lower() else text


def read_message(message: object) -> tuple[Hashable, str]:
    """The speaker and text of one message."""
    if isinstance(message, str):
        return None, message
    if isinstance(message, Mapping) and ("text" in message or "role" in message):
        key, role = "text" if "text" in message else "content", message.get("role")
        names = (message.get("speaker"), message.get("name"), role)
        speaker = next((name for name in names if speaker_key(name) is not None), None)
        return speaker, "" if is_silent(role, key == "content") else content_text(message.get(key))
    raise TypeError(f"a turn must be {SHAPES}; got {type(message).__name__}")


def _spell(match: re.Match[str]) -> str:
    return f" ({EMOJI_NAMES.get(match[1]) or unicodedata.name(match[1], 'emoji').lower()}) "


def _without_repeats(text: str) -> str:
    """Each emoji once. A flood of them would take five tokens a character, and say no more."""
    seen: set[str] = set()

    def first_time(match: re.Match[str]) -> str:
        known = match[1] in seen
        seen.add(match[1])
        return " " if known else match[1]

    return EMOJI.sub(first_time, text)


class Dialogue:
    """The `dialogue` layout, a turn at a time.

    Turns join the current chunk until one does not fit. That one opens a new chunk, after the last eighth of a
    chunk's worth of context. The rule looks only backwards, so later turns never change a turn's tokens.
    """

    def __init__(self, tokenizer: "EmoBertaCnnTokenizer", limit: int) -> None:
        self.tokenizer, self.limit = tokenizer, limit
        self.full = min(tokenizer.chunk_tokens or limit, limit)  # one long turn may go past this, up to the limit
        self._open()

    def add(self, speaker: Hashable, body: list[int], row: int | None) -> None:
        size = 1 + self.tokenizer.prefix_size(speaker) + len(body)
        if len(self.chunk.ids) + size > self.full:
            context = self._last_turns(min(self.full // 8, self.limit - size))
            self._open()
            for earlier in context:
                self._append(*earlier, None)
        self._append(speaker, body, row)

    def _open(self) -> None:
        self.chunk = Chunk()
        self.turns: list[tuple[Hashable, list[int]]] = []
        self.cast: dict[Hashable, int] = {}

    def _last_turns(self, room: int) -> list[tuple[Hashable, list[int]]]:
        kept = []
        for speaker, body in reversed(self.turns):
            room -= 1 + self.tokenizer.prefix_size(speaker)
            if room <= 0:
                break
            kept.append((speaker, body[-room:]))
            room -= len(body)
        return kept[::-1]

    def _append(self, speaker: Hashable, body: list[int], row: int | None) -> None:
        chunk = self.chunk
        chunk.ids += self.tokenizer.opening(speaker, self.cast)
        start = len(chunk.ids)
        chunk.ids += body[: self.limit - start]
        if row is not None:
            chunk.scored.append(Scored(row, chunk.slots, start, len(chunk.ids), start + len(body) > self.limit))
        chunk.slots += 1
        self.turns.append((speaker, chunk.ids[start:]))


class EmoBertaCnnTokenizer(PreTrainedTokenizerFast):
    """The backbone's vocabulary, laid out as the model expects. It has its own copy of the settings that it needs."""

    model_input_names = ["input_ids", "attention_mask"]  # noqa: RUF012
    # Named here so that `from_pretrained` finds the model's config beside the tokenizer's files, if it is there.
    vocab_files_names = PreTrainedTokenizerFast.vocab_files_names | {"model_config_file": "config.json"}
    _auto_class = "AutoTokenizer"  # what `register_for_auto_class` sets; calling it would import PyTorch

    def __init__(
        self,
        layout: str = "dialogue",
        speakers: str = "anonymous",
        chunk_tokens: int | None = None,
        future_turns: int = 0,
        spell_emoji: bool = True,
        compact_speakers: bool = False,
        whole_turns: bool = False,
        **kwargs: Any,
    ) -> None:
        self.layout, self.speakers, self.spell_emoji = layout, speakers, spell_emoji
        self.chunk_tokens, self.future_turns = chunk_tokens, future_turns
        self.compact_speakers, self.whole_turns = compact_speakers, whole_turns
        settings = {name: getattr(self, name) for name in self.setting_names()}
        if config_file := kwargs.pop("model_config_file", None):
            _check_agreement(settings, json.loads(Path(config_file).read_text(encoding="utf-8")))
        kwargs["bos_token"] = kwargs.get("bos_token") or kwargs.get("cls_token")  # the name that SHAP knows it by
        super().__init__(**kwargs | settings | {"split_special_tokens": True})
        self.opener: int = self.cls_token_id
        self.separator: int = self.sep_token_id
        self._reserved = {self.opener, self.separator, self.pad_token_id, self.mask_token_id}
        self._letters = self.encode_texts([f"{letter}:" for letter in ascii_uppercase])
        self._letter_size = max(map(len, self._letters))

    @classmethod
    def setting_names(cls) -> list[str]:
        return list(inspect.signature(cls.__init__).parameters)[1:-1]

    @classmethod
    def convert_to_native_format(cls, trust_remote_code: bool = False, **kwargs: Any) -> Any:
        """Read tokenizer.json whole. For a subclass, transformers would keep only its vocabulary."""
        return PreTrainedTokenizerFast.convert_to_native_format(**kwargs)

    @classmethod
    def from_backbone(cls, tokenizer: Any, config: Any) -> "EmoBertaCnnTokenizer":
        """Wrap the backbone's own tokenizer for a model with this config."""
        tokens = {name: getattr(tokenizer, name) for name in tokenizer.special_tokens_map}
        settings = {name: getattr(config, name) for name in cls.setting_names()}
        backend = tokenizer.backend_tokenizer
        _whole_texts(backend)
        return cls(tokenizer_object=backend, model_max_length=config.max_tokens, **tokens, **settings)

    def __call__(  # type: ignore[override]
        self,
        text: Any,
        text_pair: Any = None,
        *,
        truncation: object = None,
        max_length: int | None = None,
        add_special_tokens: bool = True,
        padding: bool | str = False,
        return_token_type_ids: bool | None = None,
        return_offsets_mapping: bool = False,
        return_tensors: str | None = None,
        **pad_options: Any,
    ) -> BatchEncoding:
        """Encode a string, a pair or a list of messages, or a batch of them, for scoring the last turn of each.

        The model can take any result. Context is dropped until the turn fits. A turn that still does not is cut or,
        with `whole_turns` and no request to truncate, comes as passages with the mask token between them.

        Offsets are into the text of a token's own turn. Special tokens, speakers and padding have (0, 0).
        """
        if not add_special_tokens or return_token_type_ids:
            raise ValueError("this model needs its special tokens, and takes no token types")
        text = getattr(text, "messages", text)  # the pipeline wraps messages in a Chat
        single = isinstance(text, str | Mapping) or (len(text) > 0 and isinstance(next(iter(text)), Mapping))
        texts, pairs = ([text], [text_pair]) if single else (text, text_pair)
        items = zip(texts, [None] * len(texts) if pairs is None else pairs, strict=True)
        turns = (turn for row, item in enumerate(items) for turn in _conversation(row, *item))
        limit = min(max_length or self.model_max_length, self.model_max_length)
        cut = truncation not in (None, False, "do_not_truncate") or bool(max_length) or padding == "max_length"
        ids: Any = [[] for _ in texts]
        encode = self._placed if return_offsets_mapping else self._encoded
        for chunk in self._lay_out(encode(turns), limit, cut):
            own = ids[chunk.scored[0].row]
            own += [self.mask_token_id, *chunk.ids] if own else chunk.ids
        unbatched = single and return_tensors is None
        if unbatched and text == "" and text_pair is None and not cut:
            # SHAP takes half of what `tokenizer("")` gives for a fixed ending, unless that is the opener alone.
            ids = [[self.opener]]
        padded = self.pad({"input_ids": ids}, padding, max_length if padding == "max_length" else None, **pad_options)
        if return_offsets_mapping:
            padded["offset_mapping"] = [[getattr(each, "span", (0, 0)) for each in row] for row in padded["input_ids"]]
            padded["input_ids"] = [list(map(int, row)) for row in padded["input_ids"]]
        fields = {name: rows[0] if unbatched else rows for name, rows in padded.items()}
        return BatchEncoding(fields, tensor_type=return_tensors)

    def chunks(self, turns: Iterable[Turn]) -> Iterator[Chunk]:
        """Sequences that score each numbered turn once. A conversation's turns must be adjacent and in order.

        Blank turns are neither scored nor context.
        """
        return self._lay_out(self._encoded(turn for turn in turns if turn.text.strip()), self.model_max_length)

    def clean(self, text: str) -> str:
        """The text as the vocabulary sees it, with a space before each word."""
        if not text.isascii():
            text = well_formed(text).translate(PLAIN)
            text = EMOJI.sub(_spell, text) if self.spell_emoji else text
        return " ".join(["", *text.split()])

    def encode_texts(self, texts: Sequence[str]) -> list[list[int]]:
        backend = self.backend_tokenizer
        _whole_texts(backend)
        encodings = backend.encode_batch_fast([self.clean(text) for text in texts], add_special_tokens=False)
        # A SentencePiece vocabulary holds "</s>" as an ordinary piece too.
        return [[self.unk_token_id if i in self._reserved else i for i in each.ids] for each in encodings]

    def encode_long(self, text: str) -> list[int]:
        """A text of any length, a slice at a time. Of one that will be cut, only enough to show that."""
        if len(text) > BLOCK_CHARACTERS and self.spell_emoji:
            text = _without_repeats(text) if self.whole_turns else EMOJI.sub(r"\1", text)
        ids: list[int] = []
        for piece in SLICE.finditer(text):
            ids += self.encode_texts([piece[0]])[0]
            if len(ids) > self.model_max_length and not self.whole_turns:
                break
        return ids

    def passages(self, speaker: Hashable, body: list[int], limit: int) -> list[list[int]]:
        """With `whole_turns`, an overlong turn as overlapping parts of equal length, each then laid out as a turn."""
        room = limit - FRAME_TOKENS[self.layout] - self.prefix_size(speaker)
        if len(body) <= room or not self.whole_turns or room < 1:
            return [body]
        count = math.ceil((len(body) - room) / (room - room // OVERLAP)) + 1
        starts = ((len(body) - room) * number // (count - 1) for number in range(count))
        return [body[start : start + room] for start in starts]

    def identify(self, speaker: Hashable, spellings: dict[Hashable, Hashable]) -> Hashable:
        """One value for each speaker. Where names show, it is the first spelling, which `spellings` remembers."""
        key = speaker_key(speaker)
        return key and spellings.setdefault(key, speaker) if self.speakers == "name" else key

    def prefix(self, speaker: Hashable, cast: dict[Hashable, int]) -> list[int]:
        """The tokens that show a speaker. `cast` numbers the speakers of one chunk as they appear."""
        if self.speakers == "anonymous":
            return self._letters[cast.setdefault(speaker, len(cast)) % len(self._letters)]
        if self.speakers == "none" or not speaker:
            return []
        return self.encode_texts([f"{speaker}:"])[0][:NAME_TOKENS]

    def opening(self, speaker: Hashable, cast: dict[Hashable, int]) -> list[int]:
        """The tokens that open a turn of a dialogue."""
        if self.compact_speakers and self.speakers == "anonymous" and cast.setdefault(speaker, len(cast)) < 2:
            return [self.separator if cast[speaker] else self.opener]
        return [self.opener, *self.prefix(speaker, cast)]

    def prefix_size(self, speaker: Hashable) -> int:
        """The most tokens that `prefix` can give."""
        return self._letter_size if self.speakers == "anonymous" else len(self.prefix(speaker, {}))

    def _lay_out(self, turns: Iterable[Encoded], limit: int, cut: bool = False) -> Iterator[Chunk]:
        build = {"dialogue": self._dialogue, "window": self._windows, "utterance": self._utterances}[self.layout]
        for _, conversation in groupby(turns, key=lambda pair: pair[0].conversation):
            yield from build(self._spans(conversation, limit, cut), limit)

    def _encoded(self, turns: Iterable[Turn]) -> Iterator[Encoded]:
        block: list[Turn] = []
        size = 0
        for turn in turns:
            size += len(turn.text)
            if size <= BLOCK_CHARACTERS:
                block.append(turn)
                continue
            yield from zip(block, self.encode_texts([own.text for own in block]), strict=True)
            yield turn, self.encode_long(turn.text)
            block, size = [], 0
        yield from zip(block, self.encode_texts([own.text for own in block]), strict=True)

    def _placed(self, turns: Iterable[Turn]) -> Iterator[Encoded]:
        return ((turn, self.placed_ids(turn.text)) for turn in turns)

    def placed_ids(self, text: str) -> list[Any]:
        """Cleaning changes the text, so places are matched by counting the characters that are not white space."""
        if len(text) > BLOCK_CHARACTERS:
            raise ValueError(f"offsets are given for turns of up to {BLOCK_CHARACTERS:,} characters")
        units = re.finditer(f"{EMOJI.pattern}|." if self.spell_emoji else ".", text, re.DOTALL)
        sources = [unit.span() for unit in units for _ in self.clean(unit[0]).replace(" ", "")]
        cleaned = self.clean(text)
        before = list(accumulate((character != " " for character in cleaned), initial=0))
        ids: list[Any] = list(map(PlacedId, self.encode_texts([text])[0]))
        offsets = self.backend_tokenizer.encode(cleaned, add_special_tokens=False).offsets
        for token, (start, stop) in zip(ids, offsets, strict=True):
            own = sources[before[start] : before[stop]]
            token.span = (own[0][0], own[-1][1]) if own else (sources[before[start]][0],) * 2  # a lone space
        return ids

    def _spans(self, conversation: Iterable[Encoded], limit: int, cut: bool) -> Iterator[Encoded]:
        spellings: dict[Hashable, Hashable] = {}
        for (row, name, speaker, text), body in conversation:
            turn = Turn(row, name, self.identify(speaker, spellings), text)
            for passage in [body] if cut and row is not None else self.passages(turn.speaker, body, limit):
                yield turn, passage

    def _dialogue(self, turns: Iterable[Encoded], limit: int) -> Iterator[Chunk]:
        dialogue = Dialogue(self, limit)
        for turn, body in turns:
            chunk = dialogue.chunk
            dialogue.add(turn.speaker, body, turn.row)
            if dialogue.chunk is not chunk:
                yield from _trimmed(chunk)
        yield from _trimmed(dialogue.chunk)

    def _utterances(self, turns: Iterable[Encoded], limit: int) -> Iterator[Chunk]:
        for turn, body in turns:
            if turn.row is not None:
                yield _framed(turn.row, [self.opener, *self.prefix(turn.speaker, {})], body, [self.separator], limit)

    def _windows(self, conversation: Iterable[Encoded], limit: int) -> Iterator[Chunk]:
        turns, fence = list(conversation), [self.separator] * 2
        sizes = [self.prefix_size(turn.speaker) + len(body) for turn, body in turns]
        for target, (turn, body) in enumerate(turns):
            if turn.row is None:
                continue
            first, last = _grow(sizes, target, self.future_turns, limit - FRAME_TOKENS["window"])
            cast: dict[Hashable, int] = {}
            past = [i for other, ids in turns[first:target] for i in self.prefix(other.speaker, cast) + ids]
            before = [self.opener, *past, *fence, *self.prefix(turn.speaker, cast)]
            future = [i for other, ids in turns[target + 1 : last + 1] for i in self.prefix(other.speaker, cast) + ids]
            yield _framed(turn.row, before, body, [*fence, *future, self.separator], limit)


def _check_agreement(settings: dict[str, Any], config: dict[str, Any]) -> None:
    for name, value in settings.items():
        if config.get(name, value) != value:
            raise ValueError(
                f"{name} is {config[name]!r} in config.json but {value!r} in the tokenizer; make them agree"
            )


def _whole_texts(backend: Any) -> None:
    """`encode` and some published tokenizers leave padding or truncation switched on."""
    if backend.truncation or backend.padding:
        backend.no_truncation()
        backend.no_padding()


def _conversation(row: int, text: Any, text_pair: str | None) -> list[Turn]:
    """The turns of one input. Only the last is scored, and it is scored even when blank."""
    messages: list[Any]
    if text_pair is not None:
        messages = [{"speaker": "A", "text": text}, {"speaker": "B", "text": text_pair}]
    else:
        messages = list(text) if isinstance(text, list | tuple) else [text]
    *history, last = map(read_message, messages or [""])
    return [Turn(None, row, speaker, said) for speaker, said in history if said.strip()] + [Turn(row, row, *last)]


def _trimmed(chunk: Chunk) -> Iterator[Chunk]:
    """The chunk up to its last scored turn, if it has one."""
    if chunk.scored:
        last = chunk.scored[-1]
        yield Chunk(chunk.ids[: last.stop], last.slot + 1, chunk.scored)


def _framed(row: int, before: list[int], body: list[int], after: list[int], limit: int) -> Chunk:
    kept = body[: max(0, limit - len(before) - len(after))]
    return Chunk(before + kept + after, 1, [Scored(row, 0, len(before), len(before) + len(kept), kept != body)])


def _grow(sizes: list[int], target: int, future_turns: int, room: int) -> tuple[int, int]:
    """First and last turn of a window that takes a past and a future turn alternately while they fit."""
    first = last = target
    room -= sizes[target]
    while True:
        width = last - first
        if first > 0 and sizes[first - 1] <= room:
            first -= 1
            room -= sizes[first]
        if last < min(len(sizes) - 1, target + future_turns) and sizes[last + 1] <= room:
            last += 1
            room -= sizes[last]
        if last - first == width:
            return first, last
