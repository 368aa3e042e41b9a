"""What `/conversations` takes and gives."""

from dataclasses import dataclass
from typing import Any

from fastapi import HTTPException
from pydantic import BaseModel, Field

from emoberta_cnn.inference.prediction import Prediction
from tokenization_emoberta_cnn import SHAPES, Turn, read_message

MAX_MESSAGES = 5_000
EXAMPLE = [{"speaker": "Ana", "text": "It broke again."}, {"speaker": "Bo", "text": "Oh no!"}]


class ConversationRequest(BaseModel):
    messages: list[Any] = Field(max_length=MAX_MESSAGES, description=f"Each is {SHAPES}", examples=[EXAMPLE])

    def turns(self) -> list[Turn]:
        return [_turn(row, message) for row, message in enumerate(self.messages)]


@dataclass(frozen=True)
class LabelledTurn(Prediction):
    """A prediction whose speaker is one that JSON can hold."""

    speaker: str | int | None


class ConversationAnswer(BaseModel):
    turns: list[LabelledTurn]


def _turn(row: int, message: Any) -> Turn:
    try:
        speaker, text = read_message(message)
    except TypeError as error:
        raise HTTPException(422, f"messages.{row}: {error}") from None
    if not isinstance(speaker, str | int | None):
        raise HTTPException(422, f"messages.{row}: a speaker must be a string or an integer")
    return Turn(row, 0, speaker, text)
