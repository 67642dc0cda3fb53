"""The kinds of data file that the commands take."""

import math
from collections.abc import Sequence
from pathlib import Path

import orjson

from ccc_core.errors import CccError
from ccc_export.data.posts import RatedPost, ToxicityPost
from ccc_export.data.table import Row, number, plain_text, read_table, read_text

_PARENT_COLUMNS = ("parent", "parent_text")


def read_rated(paths: Sequence[Path]) -> list[RatedPost]:
    columns = ("text", "tox_codes_oc", "tox_codes_ic")
    return [post for path in paths for post in read_table(path, columns, _rated_post)]


def read_toxicity(paths: Sequence[Path]) -> list[ToxicityPost]:
    return [post for path in paths for post in read_table(path, ["text"], _toxicity_post)]


def read_unlabelled(paths: Sequence[Path]) -> list[str]:
    """Posts and their parents, from CSV files or from events in JSON Lines."""
    rows = [
        row
        for path in paths
        for row in (_events(path) if path.suffix == ".jsonl" else read_table(path, ["text"], dict))
    ]
    cells = (row.get(column) for row in rows for column in ("text", *_PARENT_COLUMNS))
    return [plain_text(cell) for cell in cells if isinstance(cell, str) and cell.strip()]


def _rated_post(row: Row) -> RatedPost:
    weight = number(row, "weight") if row.get("weight", "").strip() else 1.0
    if not 0 < weight < math.inf:
        raise ValueError(f"weight is {weight}, and must be above 0")
    return RatedPost(
        text=plain_text(row["text"]),
        parent=plain_text(next((row[name] for name in _PARENT_COLUMNS if name in row), "")),
        ratings_alone=_ratings(row, "tox_codes_oc"),
        ratings_in_context=_ratings(row, "tox_codes_ic"),
        weight=weight,
    )


def _ratings(row: Row, column: str) -> tuple[float, ...]:
    codes = row[column].strip().removeprefix("[").removesuffix("]").replace(",", " ").split()
    try:
        ratings = tuple(map(float, codes))
    except ValueError:
        ratings = ()
    if not ratings or not set(ratings) <= {0, 0.5, 1}:
        raise ValueError(f"{column} is {row[column][:40]!r}, not a list of 0, 0.5 and 1")
    return ratings


def _toxicity_post(row: Row) -> ToxicityPost:
    text = plain_text(row["text"])
    if "toxicity" in row:
        return ToxicityPost(text, _share(row, "toxicity"), natural=row.get("sample") == "random")
    if "share_confirming" in row:
        # Such posts were rated 0.5 or more, 0.66 on average; a second panel hints at how much more.
        return ToxicityPost(text, 0.5 + _share(row, "share_confirming") / 4, approximate=True)
    raise ValueError("needs a column named toxicity or share_confirming")


def _share(row: Row, column: str) -> float:
    share = number(row, column)
    if not 0 <= share <= 1:
        raise ValueError(f"{column} is {share}, and must be from 0 to 1")
    return share


def _events(path: Path) -> list[Row]:
    events = []
    for line, content in enumerate(read_text(path).split("\n"), start=1):
        try:
            events.append(dict(orjson.loads(content.strip() or "{}")))
        except (ValueError, TypeError) as error:
            raise CccError(f"{path}, line {line}: not a JSON object") from error
    return events
