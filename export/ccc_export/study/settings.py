"""How much of the paper's compute a study spends."""

from pydantic import BaseModel, Field

PAPER_ENCODER = "google-bert/bert-base-uncased"
SPLITS = 3


class StudySettings(BaseModel, frozen=True):
    """The defaults cap nothing: early stopping ends each run, and posts are read whole."""

    encoder: str = PAPER_ENCODER
    second_encoder: str | None = None
    epochs: int = Field(default=20, ge=1)
    second_epochs: int = Field(default=3, ge=1)
    max_tokens: int = Field(default=512, ge=16, multiple_of=8)
    toxicity_rows: int = Field(default=8000, ge=0)
