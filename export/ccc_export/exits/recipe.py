"""Everything that, with the data and the bundle, determines its exits."""

from typing import Annotated

from pydantic import BaseModel, Field


class ExitRecipe(BaseModel, frozen=True):
    exits: int = Field(default=4, ge=1)
    """The first stands before any layer, and each further one a layer later."""
    epochs: int = Field(default=4, ge=1)
    most_lost: float = Field(default=0.02, gt=0, lt=1)
    """The share of the validation posts' flags that the exits may be expected to lose."""
    shortest: int = Field(default=48, ge=0)
    """The fewest tokens of a post that may leave. Estimates rank shorter ones poorly."""
    corpus_rows: dict[str, Annotated[int, Field(ge=0)]] = {}
    """The most texts that a source gives. One that is not listed gives all."""
    natural: list[str] = []
    """The corpus files whose validation posts are toxic at a forum's own rate."""
