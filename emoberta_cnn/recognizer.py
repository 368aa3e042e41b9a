"""The Python interface for prediction."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

from emoberta_cnn.data.options import ReadOptions
from emoberta_cnn.data.source import read
from emoberta_cnn.inference import CACHE_MB
from emoberta_cnn.inference.cache import ByteCache
from emoberta_cnn.inference.live import LiveChat
from emoberta_cnn.inference.prediction import Conversation, Conversations, predictions, read_turns
from emoberta_cnn.inference.routing import open_routed
from emoberta_cnn.inference.scoring import Scorer
from emoberta_cnn.models.store import resolve
from emoberta_cnn.output.predictions import Predictions
from emoberta_cnn.version import __version__
from tokenization_emoberta_cnn import Turn


class Origin(NamedTuple):
    """All that a pickle holds: the arguments of `load`, but never its token."""

    model: str
    settings: tuple[tuple[str, Any], ...]
    stamp: str  # changes with the model's files and the package, so that `datasets` does not reuse stale results


class Recognizer:
    """A loaded model, as `load` gives it. Threads may share one, and other processes load their own from a pickle."""

    def __init__(self, scorer: Scorer, origin: Origin | None = None, cache_mb: float = CACHE_MB) -> None:
        self.scorer, self._origin, self._pasts = scorer, origin, ByteCache(cache_mb)

    def __reduce__(self) -> tuple[Any, ...]:
        if self._origin is None:
            raise TypeError("only a recognizer from `load` can be pickled")
        return _unpickle, (self._origin,)

    def __repr__(self) -> str:
        name = f" {self._origin.model}" if self._origin else ""
        return f"<Recognizer{name}: {', '.join(self.labels)}>"

    @property
    def revision(self) -> str | None:
        """The commit of a Hub model."""
        return dict(self._origin.settings)["revision"] if self._origin else None

    @property
    def labels(self) -> list[str]:
        return self.scorer.labels

    @property
    def negative_labels(self) -> list[str]:
        return self.scorer.scheme.negative

    @property
    def upset_threshold(self) -> float:
        return self.scorer.scheme.threshold

    def predict(self, conversation: Any, **columns: Any) -> Any:
        """A `Prediction` for each turn of one conversation.

        A DataFrame or Dataset may hold many conversations. It comes back as a copy with the answers' columns added,
        and `columns` (`text_column=...`) name those that are not found.
        """
        if hasattr(conversation, "itertuples") or hasattr(conversation, "features"):
            return self._predict_table(conversation, ReadOptions(**columns))
        if columns:
            raise TypeError(f"{', '.join(columns)} applies only to a DataFrame or a Dataset")
        return self.predict_many([conversation])[0]

    def predict_many(self, conversations: Iterable[Any]) -> Conversations:
        """Like `predict` on each conversation, but faster."""
        turns: list[Turn] = []
        answers = Conversations()
        for messages in conversations:
            turns += read_turns(messages, len(answers), len(turns))
            answers.append(Conversation())
        for turn, prediction in zip(turns, predictions(turns, self.scorer.score(turns, len(turns))), strict=True):
            answers[turn.conversation].append(prediction)  # type: ignore[call-overload]
        return answers

    def live(self, history: Iterable[Any] = ()) -> LiveChat:
        """Start a chat, or resume one from its messages so far."""
        return LiveChat(self.scorer, self._pasts, history)

    def _predict_table(self, data: Any, options: ReadOptions) -> Any:
        with read(data, options) as source:
            table = Predictions(source, self.scorer.score(source.turns(), len(source))).table()
            columns = dict(zip(table.columns, map(list, zip(*table.rows(), strict=True)), strict=True))
        is_frame = hasattr(data, "itertuples")
        if source.columns != list(map(str, data.columns if is_frame else data.column_names)):  # rows of whole chats
            return type(data)(columns) if is_frame else type(data).from_dict(columns)
        # The input's own columns are carried over, not rebuilt, so they keep their types.
        renamed = {old: new for old, new in zip(source.columns, columns, strict=False) if old != new}
        added = dict(list(columns.items())[len(source.columns) :])
        if is_frame:
            return data.rename(columns=renamed).assign(**added)
        from datasets import Dataset, concatenate_datasets

        return concatenate_datasets([data.rename_columns(renamed), Dataset.from_dict(added)], axis=1)


_loaded: WeakValueDictionary[Origin, Recognizer] = WeakValueDictionary()


def load(
    model: str | Path = "default",
    *,
    engine: str = "auto",
    device: str | None = None,
    language: str | None = None,
    negative: Sequence[str] = (),
    revision: str | None = None,
    token: str | None = None,
    cache_mb: float = CACHE_MB,
) -> Recognizer:
    """Load `default`, `fast`, `multilingual`, a folder or a Hub id.

    `engine` is `auto`, `torch`, `onnx` or `int8`. `language` is that of every turn, in place of telling it from the
    text. `negative` names the labels that count as trouble, in place of the model's own choice. `revision` and
    `token` are for a Hub model. `cache_mb` bounds the keys and values that all live chats keep between them.
    """
    stored = resolve(model, revision, token)
    name = stored.name if stored.bundled or stored.revision else str(stored.folder.resolve())
    settings: dict[str, Any] = {"engine": engine, "device": device, "language": language, "negative": tuple(negative)}
    settings |= {"revision": stored.revision, "cache_mb": cache_mb}
    origin = Origin(name, tuple(settings.items()), sha256(f"{__version__} {stored.key}".encode()).hexdigest())
    recognizer = Recognizer(open_routed(stored, engine, device, language, negative), origin, cache_mb)
    _loaded.setdefault(origin, recognizer)
    return recognizer


def _unpickle(origin: Origin) -> Recognizer:
    """A forked worker finds its parent's model, and shares that memory."""
    return _loaded.get(origin) or _load_and_keep(origin)


@lru_cache(maxsize=1)  # Spark unpickles for each task. A pickle cannot name this function: dill would copy its cache
def _load_and_keep(origin: Origin) -> Recognizer:
    return load(origin.model, **dict(origin.settings))
