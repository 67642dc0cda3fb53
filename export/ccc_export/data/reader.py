"""Reads any data file, CSV or JSON Lines, as examples."""

import hashlib
import math
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar, get_args

import orjson
from pydantic import BaseModel, Field, ValidationError

from ccc_core.errors import CccError, explain
from ccc_core.events.event import Markup
from ccc_core.events.languages import language_code
from ccc_core.markup import read_post
from ccc_core.storage.spreadsheet import unguarded
from ccc_export.data.example import CHANCES, Example, Labels, Part, Ratings, draw, draw_part
from ccc_export.data.table import number, read_table, read_text

T = TypeVar("T")
Fields = Mapping[str, Any]

ATTRIBUTES = ("insult", "threat", "identity_attack", "profanity", "sexual", "self_harm", "spam")
_SHARES = ("toxicity", "in_context", "parent_toxicity", "share_confirming", *ATTRIBUTES)
LABEL_COLUMNS = ("abuse", "removed", "tox_codes_oc", *_SHARES)
# The labels that each kind in a row's `kinds` stands for.
_KINDS = {
    "insult": {"at_participant", "at_others"},
    "identity_attack": {"hate"},
    "profanity": {"swearing"},
} | {name: {name} for name in ("at_participant", "threat", "sexual", "self_harm", "spam")}
_GONE, _RUDENESS_RULE = ("[removed]", "[deleted]"), 2


class _Row(BaseModel):
    text: str = ""
    parent: str = ""
    parent_text: str = ""
    abuse: Annotated[int, Field(ge=0, le=9)] | None = None
    kinds: list[str] | None = None
    spans: list[tuple[int, int]] | None = None
    removed: bool | None = None
    stance: Literal["agrees", "disagrees", "neutral"] | None = None
    lang: str = "en"
    part: Part | None = None
    group: str | int | None = None
    sample: str | None = None
    kind: str = ""
    perspective: dict[str, float] = {}


def read_examples(path: Path, markup: Markup = "plain") -> list[Example]:
    """The file's name, less the suffix, names their source."""

    def examples(fields: Fields) -> list[Example]:
        if "id" in fields and fields.keys().isdisjoint({"text", "posts", *LABEL_COLUMNS}):
            return []  # An event such as a delete.
        rows = _posts_of(fields) if isinstance(fields.get("posts"), list) else [fields]
        return [to_example(row, path.stem, markup) for row in rows]

    found = [example for row in read_rows(path, examples) for example in row]
    if {each.labels.get("abuse") for each in found} - {None} == set(CHANCES[:2]):
        raise CccError(f"{path}: abuse runs from 0 to 9; name a column of 0 and 1 `removed`")
    return found


def read_rows(path: Path, parse: Callable[[dict[str, Any]], T]) -> list[T]:
    """`parse` raises ValueError to refuse a row."""
    if path.suffix.lower() != ".jsonl":
        return read_table(path, ["text"], parse)
    parsed = []
    for line, content in enumerate(read_text(path).split("\n"), start=1):
        try:
            if content.strip():
                parsed.append(parse(_json_object(content)))
        except ValueError as error:
            raise CccError(f"{path}, line {line}: {error}") from error
    if not parsed:
        raise CccError(f"{path} has no rows")
    return parsed


def fingerprint(path: Path) -> str:
    try:
        return hashlib.sha256(path.read_bytes()).hexdigest()
    except OSError as error:
        raise CccError(f"cannot read {path}: {error.strerror}") from error


def to_example(fields: Fields, source: str, markup: Markup = "plain") -> Example:
    if "text" not in fields:
        raise ValueError("has no text")
    filled = {name: cell for name, cell in fields.items() if cell is not None and str(cell).strip()}
    try:
        row = _Row.model_validate(filled)
    except ValidationError as error:
        raise ValueError(explain(error)) from None
    if not (language := language_code(row.lang)):
        raise ValueError(f"lang is {row.lang[:40]!r}, not a code such as en or pt-BR")
    written_in: Any = str(filled.get("markup", markup)).strip().lower()
    if written_in not in get_args(Markup):
        raise ValueError(f"markup is {written_in[:40]!r}, not one of {', '.join(get_args(Markup))}")
    weight = number(fields, "weight") if "weight" in filled else 1.0
    if not 0 < weight < math.inf:
        raise ValueError(f"weight is {weight}, and must be above 0")
    ratings = None
    if "tox_codes_oc" in fields or "tox_codes_ic" in fields:
        ratings = Ratings(_ratings(fields, "tox_codes_oc"), _ratings(fields, "tox_codes_ic"))
    shares = {name: _share(fields, name) for name in _SHARES if name in filled}
    text = read_post(unguarded(row.text), written_in).own
    marked = (read_post(row.text[start:end], written_in).own for start, end in row.spans or ())
    return Example(
        text=text,
        labels={**_labels(row, shares), **(ratings.labels() if ratings else {})},
        parent=read_post(unguarded(row.parent or row.parent_text), written_in).as_parent,
        offending=tuple(filter(None, marked)) or None,
        source=source,
        part=row.part or _drawn_part(row, text, is_guess="share_confirming" in shares),
        weight=weight,
        language=language,
        kind=row.kind,
        ratings=ratings,
    )


def _labels(row: _Row, shares: Labels) -> Labels:
    labels = dict(shares)
    if (confirming := labels.pop("share_confirming", None)) is not None:
        # Such posts were rated 0.5 or more, 0.66 on average; a second panel hints at how much more.
        labels |= {"toxicity": 0.5 + confirming / 4, "confirming": confirming}
    if row.abuse is not None:
        labels["abuse"] = CHANCES[row.abuse]
    if row.kinds is not None:
        labels |= {name: float(bool(kinds & set(row.kinds))) for name, kinds in _KINDS.items()}
    if row.removed is not None:
        labels["removed"] = float(row.removed)
    if row.stance:
        labels["agrees"] = float(row.stance == "agrees")
        labels["objects"] = float(row.stance == "disagrees")
    if "TOXICITY" in row.perspective:
        labels["perspective"] = row.perspective["TOXICITY"]
    return labels


def _drawn_part(row: _Row, text: str, *, is_guess: bool) -> Part:
    """Posts that were drawn at random are too useful for measuring to be learnt."""
    if row.sample == "random":
        return "test" if draw(text) < 0.5 else "validation"
    if row.sample or is_guess:
        return "train"
    return draw_part(text if row.group is None else str(row.group))


def _posts_of(thread: Fields) -> Iterator[Fields]:
    """A conversation's posts. One that was removed for anything but rudeness teaches nothing."""
    try:
        texts = {post["id"]: post["text"] for post in thread["posts"]}
    except (KeyError, TypeError):
        raise ValueError("each of its posts needs an id and a text") from None
    for post in thread["posts"]:
        rule = post.get("removed_rule")
        if rule in (None, _RUDENESS_RULE) and post["text"] not in _GONE:
            removed = bool(rule or (thread.get("derails") and post is thread["posts"][-1]))
            yield {**thread, **post, "parent": texts.get(post.get("parent_id")), "removed": removed}


def _ratings(fields: Fields, column: str) -> tuple[float, ...]:
    cell = str(fields.get(column, ""))
    codes = cell.strip().removeprefix("[").removesuffix("]").replace(",", " ").split()
    try:
        ratings = tuple(map(float, codes))
    except ValueError:
        ratings = ()
    if not ratings or not set(ratings) <= {0, 0.5, 1}:
        raise ValueError(f"{column} is {cell[:40]!r}, not a list of 0, 0.5 and 1")
    return ratings


def _share(fields: Fields, column: str) -> float:
    if not 0 <= (share := number(fields, column)) <= 1:
        raise ValueError(f"{column} is {share}, and must be from 0 to 1")
    return share


def _json_object(line: str) -> dict[str, Any]:
    try:
        return dict(orjson.loads(line))
    except (ValueError, TypeError) as error:
        raise ValueError("not a JSON object") from error
