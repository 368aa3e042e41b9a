"""Turns to tokens. This file is copied into every checkpoint.

Each span that the model scores opens with the class token, which text can never produce. So the ids alone say which
turn a token belongs to:

    dialogue    <s>A: first <s>B: second <s>A: third
    window      <s>A: first </s></s> B: second </s></s> A: third </s>
    utterance   <s>A: second </s>
"""

import re
import unicodedata
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby, islice
from string import ascii_uppercase
from typing import Any, NamedTuple

from transformers import BatchEncoding, PreTrainedTokenizerFast

SETTINGS = ("layout", "speakers", "chunk_tokens", "future_turns", "spell_emoji")
SILENT_ROLES = frozenset({"system", "developer", "tool", "function", "function_call", "observation"})
NAME_TOKENS = 10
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


Encoded = tuple[Turn, list[int]]


def is_silent(role: object) -> bool:
    """System and tool messages are neither labelled nor context."""
    return isinstance(role, str) and role.strip().lower() in SILENT_ROLES


def content_text(content: object) -> str:
    """The words of a message's content, which is a string, nothing, or a list of parts."""
    if content is None or isinstance(content, str):
        return content or ""
    if isinstance(content, list) and all(isinstance(part, str | Mapping) for part in content):
        texts = (part if isinstance(part, str) else part.get("text") for part in content)
        return "\n".join(text for text in texts if isinstance(text, str))
    raise TypeError(f"a message's text must be a string or a list of parts, not {type(content).__name__}")


def read_message(message: object) -> tuple[Hashable, str]:
    """The speaker and text of one message."""
    if isinstance(message, str):
        return None, message
    if isinstance(message, Mapping) and "text" in message:
        return message.get("speaker"), content_text(message["text"])
    if isinstance(message, Mapping) and "role" in message:
        text = "" if is_silent(message["role"]) else content_text(message.get("content"))
        return message.get("name") or message["role"], text
    raise TypeError(f"a turn must be {SHAPES}; got {type(message).__name__}")


def _spell(match: re.Match[str]) -> str:
    return f" ({EMOJI_NAMES.get(match[1]) or unicodedata.name(match[1], 'emoji').lower()}) "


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
        chunk.ids += [self.tokenizer.opener, *self.tokenizer.prefix(speaker, self.cast)]
        start = len(chunk.ids)
        chunk.ids += body[: self.limit - start]
        if row is not None:
            chunk.scored.append(Scored(row, chunk.slots, start, len(chunk.ids), start + len(body) > self.limit))
        chunk.slots += 1
        self.turns.append((speaker, chunk.ids[start:]))


class EmoBertaCnnTokenizer(PreTrainedTokenizerFast):
    """The backbone's vocabulary, laid out as the model expects. The settings are those of `EmoBertaCnnConfig`."""

    model_input_names = ["input_ids", "attention_mask"]  # noqa: RUF012
    _auto_class = "AutoTokenizer"  # what `register_for_auto_class` sets; calling it would import PyTorch

    def __init__(
        self,
        layout: str = "dialogue",
        speakers: str = "anonymous",
        chunk_tokens: int | None = None,
        future_turns: int = 0,
        spell_emoji: bool = True,
        **kwargs: Any,
    ) -> None:
        self.layout, self.speakers, self.spell_emoji = layout, speakers, spell_emoji
        self.chunk_tokens, self.future_turns = chunk_tokens, future_turns
        kwargs |= {name: getattr(self, name) for name in SETTINGS} | {"split_special_tokens": True}
        super().__init__(**kwargs)
        self.opener: int = self.cls_token_id
        self.separator: int = self.sep_token_id
        self._reserved = {self.opener, self.separator, self.pad_token_id, self.mask_token_id}
        self._letters = self.encode_texts([f"{letter}:" for letter in ascii_uppercase])
        self._letter_size = max(map(len, self._letters))

    @classmethod
    def convert_to_native_format(cls, trust_remote_code: bool = False, **kwargs: Any) -> Any:
        """Read tokenizer.json whole. For a subclass, transformers would keep only its vocabulary."""
        return PreTrainedTokenizerFast.convert_to_native_format(**kwargs)

    @classmethod
    def from_backbone(cls, tokenizer: Any, config: Any) -> "EmoBertaCnnTokenizer":
        """Wrap the backbone's own tokenizer for a model with this config."""
        tokens = {name: getattr(tokenizer, name) for name in tokenizer.special_tokens_map}
        settings = {name: getattr(config, name) for name in SETTINGS}
        backend = tokenizer.backend_tokenizer
        _whole_texts(backend)
        return cls(tokenizer_object=backend, model_max_length=config.max_tokens, **tokens, **settings)

    def __call__(  # type: ignore[override]
        self,
        text: Any,
        text_pair: Any = None,
        *,
        truncation: object = True,
        max_length: int | None = None,
        add_special_tokens: bool = True,
        padding: bool | str = False,
        return_token_type_ids: bool | None = None,
        **pad_options: Any,
    ) -> BatchEncoding:
        """Encode a string, a pair or a list of messages, or a batch of them, for scoring the last turn of each.

        The result always fits the encoder, whatever `truncation` says: context goes first, then the turn's end.
        """
        if not add_special_tokens or return_token_type_ids:
            raise ValueError("this model needs its special tokens, and takes no token types")
        text = getattr(text, "messages", text)  # the pipeline wraps messages in a Chat
        single = isinstance(text, str | Mapping) or (len(text) > 0 and isinstance(next(iter(text)), Mapping))
        texts, pairs = ([text], [text_pair]) if single else (text, text_pair)
        items = zip(texts, [None] * len(texts) if pairs is None else pairs, strict=True)
        turns = (turn for row, item in enumerate(items) for turn in _conversation(row, *item))
        limit = min(max_length or self.model_max_length, self.model_max_length)
        ids: Any = [chunk.ids for chunk in self._lay_out(turns, limit)]
        unbatched = single and pad_options.get("return_tensors") is None
        length = max_length if padding == "max_length" else None
        return self.pad({"input_ids": ids[0] if unbatched else ids}, padding, length, **pad_options)

    def chunks(self, turns: Iterable[Turn]) -> Iterator[Chunk]:
        """Sequences that score each numbered turn once. A conversation's turns must be adjacent and in order.

        Blank turns are neither scored nor context.
        """
        return self._lay_out((turn for turn in turns if turn.text.strip()), self.model_max_length)

    def clean(self, text: str) -> str:
        """The text as the vocabulary sees it, with a space before each word."""
        if not text.isascii():
            text = text.translate(PLAIN)
            text = EMOJI.sub(_spell, text) if self.spell_emoji else text
        return " ".join(["", *text.split()])

    def encode_texts(self, texts: Sequence[str]) -> list[list[int]]:
        backend = self.backend_tokenizer
        _whole_texts(backend)
        encodings = backend.encode_batch_fast([self.clean(text) for text in texts], add_special_tokens=False)
        # A SentencePiece vocabulary holds "</s>" as an ordinary piece too.
        return [[self.unk_token_id if i in self._reserved else i for i in each.ids] for each in encodings]

    def prefix(self, speaker: Hashable, cast: dict[Hashable, int]) -> list[int]:
        """The tokens that show a speaker. `cast` numbers the speakers of one chunk as they appear."""
        if self.speakers == "anonymous":
            return self._letters[cast.setdefault(speaker, len(cast)) % len(self._letters)]
        if self.speakers == "none" or not speaker:
            return []
        return self.encode_texts([f"{speaker}:"])[0][:NAME_TOKENS]

    def prefix_size(self, speaker: Hashable) -> int:
        """The most tokens that `prefix` can give."""
        return self._letter_size if self.speakers == "anonymous" else len(self.prefix(speaker, {}))

    def _lay_out(self, turns: Iterable[Turn], limit: int) -> Iterator[Chunk]:
        build = {"dialogue": self._dialogue, "window": self._windows, "utterance": self._utterances}[self.layout]
        for _, conversation in groupby(self._encoded(iter(turns)), key=lambda pair: pair[0].conversation):
            yield from build(conversation, limit)

    def _encoded(self, turns: Iterator[Turn]) -> Iterator[Encoded]:
        while block := list(islice(turns, 256)):
            yield from zip(block, self.encode_texts([turn.text for turn in block]), strict=True)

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
            first, last = _grow(sizes, target, self.future_turns, limit - 6)
            cast: dict[Hashable, int] = {}
            past = [i for other, ids in turns[first:target] for i in self.prefix(other.speaker, cast) + ids]
            before = [self.opener, *past, *fence, *self.prefix(turn.speaker, cast)]
            future = [i for other, ids in turns[target + 1 : last + 1] for i in self.prefix(other.speaker, cast) + ids]
            yield _framed(turn.row, before, body, [*fence, *future, self.separator], limit)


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
