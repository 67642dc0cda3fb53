"""Everything that, with the data, determines a trained model."""

from typing import Literal

from pydantic import BaseModel, Field

DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"


class Recipe(BaseModel, frozen=True):
    head: Literal["multitask", "paper"] = "multitask"
    """`paper`: δ alone from [CLS]. `multitask`: five targets from the mean of all tokens."""
    encoder: str = DEFAULT_ENCODER
    epochs: int = Field(default=2, ge=1)
    patience: int = 5
    learning_rate: float = Field(default=1e-4, gt=0)
    batch_size: int = 32
    max_tokens: int = Field(default=256, ge=16, multiple_of=8)
    toxicity_rows: int = Field(default=8000, ge=0)
    """How many toxicity-only posts join each epoch."""
    with_parent: bool = False
    seed: int = 0


# A student meets every toxicity-only post in each epoch, so it borrows none by turns.
STUDENT_RECIPE = Recipe(epochs=3, learning_rate=3e-4, toxicity_rows=0)
STUDENT_LAYERS = 2
