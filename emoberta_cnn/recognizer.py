"""The Python interface for prediction."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from emoberta_cnn.data.options import ReadOptions
from emoberta_cnn.data.source import read
from emoberta_cnn.inference.live import LiveChat
from emoberta_cnn.inference.prediction import Prediction, predictions, read_turns
from emoberta_cnn.inference.routing import open_routed
from emoberta_cnn.inference.scoring import Scorer
from emoberta_cnn.output.predictions import Predictions
from tokenization_emoberta_cnn import Turn


class Recognizer:
    """A loaded model, as `load` gives it. Threads may share one."""

    def __init__(self, scorer: Scorer) -> None:
        self.scorer = scorer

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

    def predict_many(self, conversations: Iterable[Any]) -> list[list[Prediction]]:
        """Like `predict` on each conversation, but faster."""
        turns: list[Turn] = []
        answers: list[list[Prediction]] = []
        for messages in conversations:
            turns += read_turns(messages, len(answers), len(turns))
            answers.append([])
        for turn, prediction in zip(turns, predictions(turns, self.scorer.score(turns, len(turns))), strict=True):
            answers[turn.conversation].append(prediction)  # type: ignore[call-overload]
        return answers

    def live(self, history: Iterable[Any] = ()) -> LiveChat:
        """Start a chat, or resume one from its messages so far."""
        return LiveChat(self.scorer, history)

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


def load(
    model: str | Path = "default",
    *,
    engine: str = "auto",
    device: str | None = None,
    language: str | None = None,
    negative: Sequence[str] = (),
) -> Recognizer:
    """Load `default`, `fast`, `multilingual`, a folder or a Hub id.

    `engine` is `auto`, `torch`, `onnx` or `int8`. `language` is that of every turn, in place of telling it from the
    text. `negative` names the labels that count as trouble, in place of the model's own choice.
    """
    return Recognizer(open_routed(model, engine, device, language, negative))
