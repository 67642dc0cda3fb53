"""Posts with any of the labels that the thread model learns, from JSON Lines or CSV."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, Field, ValidationError

from ccc_core.errors import CccError, explain
from ccc_core.events.event import Markup
from ccc_core.events.languages import ENGLISH, language_code
from ccc_export.data.files import parent_of, read_rows
from ccc_export.data.markup import own_words
from ccc_export.data.splits import Part, draw_part


@dataclass(frozen=True)
class CorpusPost:
    text: str
    labels: Mapping[str, float]
    """From 0 to 1. An absent label is unknown, not 0."""
    source: str
    part: Part
    parent: str = ""
    kind: str = ""
    language: str = "en"


class _Labels(BaseModel):
    toxicity: float | None = Field(None, ge=0, le=1)
    in_context: float | None = Field(None, ge=0, le=1)
    parent_toxicity: float | None = Field(None, ge=0, le=1)
    insult: float | None = Field(None, ge=0, le=1)
    threat: float | None = Field(None, ge=0, le=1)
    identity_attack: float | None = Field(None, ge=0, le=1)
    profanity: float | None = Field(None, ge=0, le=1)


class _Row(_Labels):
    text: str = ""
    parent: str | None = None
    parent_text: str | None = None
    stance: Literal["agrees", "disagrees", "neutral"] | None = None
    lang: str = "en"
    part: Part | None = None
    group: str | int | None = None
    kind: str = ""
    perspective: dict[str, float] = {}
    """Perspective's scores by attribute, which are compared with and never learnt."""


def read_corpus(
    path: Path, markup: Markup = "plain", *, english_only: bool = True
) -> list[CorpusPost]:
    """The file's name, less the suffix, names its posts' source."""
    posts = read_rows(path, partial(_post, path.stem, markup))
    posts = [post for post in posts if post.language == ENGLISH or not english_only]
    if not any(post.labels for post in posts):
        which = "English post" if english_only else "post"
        raise CccError(f"{path} has no {which} with any of {', '.join(_Labels.model_fields)}")
    return posts


def _post(source: str, markup: Markup, fields: dict[str, Any]) -> CorpusPost:
    filled = {name: value for name, value in fields.items() if str(value).strip()}
    try:
        row = _Row.model_validate(filled)
    except ValidationError as error:
        raise ValueError(explain(error)) from None
    if "text" not in fields:
        raise ValueError("has no text")
    if not (language := language_code(row.lang)):
        raise ValueError(f"lang is {row.lang[:40]!r}, not a code such as en or pt-BR")
    labels = row.model_dump(include=set(_Labels.model_fields), exclude_none=True)
    if row.stance:
        labels["agrees"] = float(row.stance == "agrees")
        labels["objects"] = float(row.stance == "disagrees")
    if "TOXICITY" in row.perspective:
        labels["perspective"] = row.perspective["TOXICITY"]
    text = own_words(filled, "text", markup)
    part = row.part or draw_part(text if row.group is None else str(row.group))
    return CorpusPost(text, labels, source, part, parent_of(filled, markup), row.kind, language)
