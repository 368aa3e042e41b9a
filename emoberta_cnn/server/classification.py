"""`/predict`, in the shapes of Text Embeddings Inference and of Hugging Face's Inference API."""

from typing import Any, Literal

import numpy as np
from fastapi import HTTPException
from pydantic import BaseModel, Field, field_validator

from emoberta_cnn.inference.scoring import Scores
from emoberta_cnn.models.scheme import sigmoid, softmax
from tokenization_emoberta_cnn import Turn

MAX_INPUTS = 1_000
INPUTS = 'a text, a pair ["context", "text"], or a batch [["text"], ["context", "text"], ...]'
FUNCTIONS: dict[str, Any] = {"softmax": softmax, "sigmoid": sigmoid, "none": np.asarray}


class Parameters(BaseModel):
    top_k: int | None = Field(default=None, ge=1)
    function_to_apply: Literal["softmax", "sigmoid", "none"] | None = None


class LabelScore(BaseModel):
    label: str
    score: float


class PredictRequest(BaseModel):
    inputs: str | list[str] | list[list[str]] = Field(description=INPUTS, examples=["This is ridiculous!"])
    raw_scores: bool = Field(False, description="Give logits")
    truncate: bool | None = Field(False, description="Let a model that cannot read a long text whole cut its end")
    truncation_direction: Literal["right", "left", "Right", "Left"] = "right"
    parameters: Parameters | None = Field(
        None, description="As InferenceClient sends. A list of texts is then a batch, and the answer always is"
    )

    @field_validator("inputs", mode="wrap")
    @classmethod
    def _one_fault(cls, value: Any, check: Any) -> Any:
        """In place of one for each of the union's members."""
        if isinstance(value, list) and len(value) > MAX_INPUTS:
            raise HTTPException(413, f"inputs: a batch holds up to {MAX_INPUTS:,}")
        try:
            return check(value)
        except ValueError:
            raise HTTPException(422, f"inputs: must be {INPUTS}") from None

    @property
    def is_batch(self) -> bool:
        return self.parameters is not None or any(isinstance(each, list) for each in self.inputs[:1])

    def turns(self) -> list[Turn]:
        """Each input is a conversation of one turn or, as in the stock pipeline, of two speakers' turns."""
        items: Any = self.inputs if self.is_batch and isinstance(self.inputs, list) else [self.inputs]
        turns: list[Turn] = []
        for number, item in enumerate(items or [[]]):
            texts = [item] if isinstance(item, str) else item
            if len(texts) not in (1, 2):
                raise HTTPException(422, f"inputs: must be {INPUTS}")
            if not texts[-1].strip():
                raise HTTPException(422, f"inputs: text {number} is blank")
            for speaker, text in zip("AB" if texts[1:] else [None], texts, strict=True):
                turns.append(Turn(len(turns), number, speaker, text))
        return turns

    def answer(self, turns: list[Turn], scores: Scores) -> list[Any]:
        """Each input's labels, the likeliest first."""
        last_rows = {turn.conversation: row for row, turn in enumerate(turns)}.values()
        answers = [self._ranked(scores, row) for row in last_rows]
        return answers if self.is_batch else answers[0]

    def _ranked(self, scores: Scores, row: int) -> list[dict[str, Any]]:
        if not scores.scored[row]:
            raise HTTPException(424, f"the model for the language {scores.languages[row]} did not load")
        if scores.cut[row] and not (self.truncate and self.truncation_direction.lower() == "right"):
            raise HTTPException(413, "inputs: a text is too long for this model; set truncate to cut its right end")
        parameters = self.parameters or Parameters()
        function = "none" if self.raw_scores else parameters.function_to_apply
        values = FUNCTIONS[function](scores.logits[row]) if function else scores.probabilities[row]  # type: ignore[index]
        ranked = sorted(zip(scores.labels, values.tolist(), strict=True), key=lambda pair: -pair[1])
        return [{"label": label, "score": score} for label, score in ranked[: parameters.top_k]]
