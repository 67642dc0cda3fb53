"""Everything that, with the data and the teacher, determines a multilingual model."""

from typing import Annotated

from pydantic import BaseModel, Field

from ccc_core.model.manifest import LABEL_PATTERN, LanguageCode, Windows


class MultilingualRecipe(BaseModel, frozen=True):
    label: str = Field(default="minilm-multilingual", pattern=LABEL_PATTERN)
    encoder: str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    languages: list[LanguageCode] = "ar de en es fr it ko nl pl pt ro tr zh".split()  # noqa: SIM905
    """Those that the bundle declares, and whose words its vocabulary keeps."""
    vocabulary: int = Field(default=62_000, ge=1)
    taps: list[Annotated[int, Field(ge=1)]] = [4, 7, 10, 12]
    """The layers whose states the ladder reads. Those above the last are cut off."""
    frozen_layers: int = Field(default=6, ge=0)
    """How many of the lowest layers stay as they were pretrained."""
    epochs: int = Field(default=1, ge=1)
    max_tokens: int = Field(default=256, ge=16, multiple_of=8)
    corpus_rows: dict[str, Annotated[int, Field(ge=0)]] = {}
    """The most posts that a source gives. One that is not listed gives all."""
    natural: list[str] = []
    """The corpus files whose validation posts are toxic at about a forum's own rate."""
    calm_flagged: float = Field(default=0.05, gt=0, lt=1)
    """The share of their calm posts whose toxicity is to reach the default threshold."""

    @property
    def windows(self) -> Windows:
        return Windows(length=self.max_tokens, overlap=self.max_tokens // 8)
