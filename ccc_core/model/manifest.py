"""The schema of a bundle's `manifest.json`."""

import hashlib
from datetime import datetime
from typing import Annotated, Literal, Self

import orjson
from pydantic import BaseModel, Field, FiniteFloat, JsonValue, field_validator, model_validator

from ccc_core.events.languages import ENGLISH
from ccc_core.model.scores import Evidence, Scores

FORMAT_VERSION = 4
LABEL_PATTERN = r"^[A-Za-z0-9][A-Za-z0-9._-]{0,47}$"

Output = Literal[
    "delta",
    "sensitivity",
    "toxicity",
    "in_context",
    "insult",
    "threat",
    "identity_attack",
    "profanity",
    "abuse",
    "sexual",
    "self_harm",
    "spam",
]

LanguageCode = Annotated[str, Field(pattern=r"^[a-z]{2,3}$")]


class Windows(BaseModel, frozen=True):
    """How a long text is cut up. Lengths are in tokens, and `length` counts the special ones."""

    length: int = Field(ge=16)
    overlap: int = Field(ge=0)

    @model_validator(mode="after")
    def _advance(self) -> Self:
        if self.overlap > self.length // 2:
            raise ValueError("windows may overlap by half their length at most")
        return self


class Quantiles(BaseModel, frozen=True):
    """Replies' priorities for thread review at evenly spaced ranks, from the lowest up."""

    source: str
    replies: int
    values: Annotated[list[FiniteFloat], Field(min_length=2)]

    @field_validator("values")
    @classmethod
    def _ascend(cls, values: list[float]) -> list[float]:
        if values != sorted(values):
            raise ValueError("must be in ascending order")
        return values


class Suspicion(BaseModel, frozen=True):
    """What the encoder reads. For the rest, the first reading's estimates stand."""

    sentence: FiniteFloat
    """A sentence from this risk, as a logit less the logarithm of its number of tokens."""
    shortest: int
    """The whole of a post with fewer tokens, which costs little and is estimated poorly."""
    self_harm: float
    """The whole of a post that then has this `self_harm`."""
    parent: float
    """The whole of a reply whose parent has this `abuse`."""
    move: float
    """The whole of both, where the parent moves the reply's score by this much."""


class CutOffs(BaseModel, frozen=True):
    """What a reader of sentences reads closely, and what it shows to people."""

    span: float = Field(ge=0, le=1)
    """A sentence offends from this `abuse` of its own."""
    evidence: dict[Evidence, float]
    """The chance from which each kind is named. A kind that is not listed never is."""
    suspicion: Suspicion | None = None
    """With none, the encoder reads every sentence."""
    fast: Suspicion | None = None
    """Takes the place of `suspicion` in the built-in bundle, under the name `fast`."""
    lines: dict[str, Annotated[float, Field(gt=-9, lt=9)]] | None = None
    """By language, the logit that becomes a chance of 0.5. `*` stands for those not listed."""


class Probe(BaseModel, frozen=True):
    text: str
    parent: str | None = None
    scores: Scores


class Marks(BaseModel, frozen=True):
    """On the posts that were held back. A post counts as flagged from a score of 0.5."""

    auc: float
    auc_interval: tuple[float, float]
    log_loss: float
    recall: float
    precision: float | None
    flagged: float


class Learnt(BaseModel, frozen=True):
    """How `ccc learn` made a bundle. The manifest's `metrics` are of the model under the head."""

    at: datetime
    base: str
    posts: int
    removed: int
    anchors: int
    """Posts that nobody judged, and that the head was taught to leave as they were."""
    communities: list[str]
    """Those that have their own line."""
    held_back: int
    before: Marks
    after: Marks


class Manifest(BaseModel, frozen=True):
    format_version: int = 1
    label: str = Field(pattern=LABEL_PATTERN)
    encoder: str
    outputs: Annotated[list[Output], Field(min_length=1)] | None = None
    """Declared from format 2 on. `in_context` comes from a second graph."""
    languages: Annotated[list[LanguageCode], Field(min_length=1)] | None = None
    """Those that it was tested on, from format 3 on. An earlier bundle reads English."""
    exit_bar: FiniteFloat | None = None
    """The risk, as a logit for each token, below which a post leaves the encoder early."""
    exit_tokens: Annotated[int, Field(ge=0)] | None = None
    """A post with fewer never leaves early."""
    cut_offs: CutOffs | None = None
    """From format 4 on, which reads a post sentence by sentence."""
    checksums: dict[str, str]
    windows: Windows
    quantiles: Quantiles
    probes: Annotated[list[Probe], Field(min_length=1)]
    metrics: dict[str, JsonValue]
    provenance: dict[str, JsonValue]
    learnt: Learnt | None = None

    @model_validator(mode="after")
    def _declare(self) -> Self:
        if (self.outputs is None) != (self.format_version == 1):
            raise ValueError("outputs are declared from format 2 on, and not in format 1")
        if self.format_version < 3 and (self.languages or self.exit_bar is not None):
            raise ValueError("languages and exits need format 3")
        if (self.cut_offs is None) != (self.format_version < 4):
            raise ValueError("cut-offs are declared from format 4 on, and not before")
        return self

    @property
    def tested_languages(self) -> list[str]:
        return self.languages or [ENGLISH]

    @property
    def name(self) -> str:
        """The label, and a digest of everything that can change a decision."""
        fields = {"outputs", "languages", "cut_offs", "checksums", "windows", "quantiles"}
        decisive = self.model_dump(include=fields | {"exit_bar", "exit_tokens"}, exclude_none=True)
        digest = hashlib.sha256(orjson.dumps(decisive, option=orjson.OPT_SORT_KEYS))
        return f"{self.label}-{digest.hexdigest()[:10]}"
