"""Tables of labelled posts, in which every row is whole."""

import io
import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

from ccc_core.errors import CccError
from ccc_core.storage.spreadsheet import find_header, rows_under

T = TypeVar("T")
Row = dict[str, str]

_AMBIGUOUS = re.compile(r"[1-9]\d{0,2},\d{3}")
_GROUPED = re.compile(r"\d{1,3}(?P<mark>[,. '])\d{3}((?P=mark)\d{3})*(?!(?P=mark))[.,]\d+")


class _SemicolonRow(Row):
    pass


def read_table(path: Path, required: Sequence[str], parse: Callable[[Row], T]) -> list[T]:
    """Parse each row below the header. `parse` raises ValueError to refuse one."""
    lines = io.StringIO(read_text(path))
    if not (header := find_header(lines, lambda columns: set(required) <= set(columns))):
        raise CccError(f"{path} needs a header with the columns {', '.join(required)}")
    width = max(place for place, name in enumerate(header.columns, start=1) if name)
    row_type, unfilled = _SemicolonRow if header.separator == ";" else Row, set(required)

    def whole(cells: list[str]) -> T:
        if len(cells) < width or any(cells[width:]):
            raise ValueError(f"{len(cells)} cells under {width} columns")
        row = row_type(zip(header.columns[:width], cells, strict=False))
        unfilled.difference_update(column for column in required if row[column].strip())
        return parse(row)

    parsed = [row for _, row in rows_under(header, lines, path, whole)]
    if not parsed:
        raise CccError(f"{path} has no rows")
    if unfilled:
        raise CccError(f"{path} has nothing in its column {min(unfilled)}")
    return parsed


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise CccError(f"cannot read {path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise CccError(f"{path} is not UTF-8; save it as CSV UTF-8") from error


def number(row: Mapping[str, object], column: str) -> float:
    cell = unicodedata.normalize("NFKC", written := str(row[column])).strip()
    # 1,234 has two readings, except between semicolons, which come with decimal commas.
    if not _AMBIGUOUS.fullmatch(cell) or isinstance(row, _SemicolonRow):
        if grouped := _GROUPED.fullmatch(cell):
            cell = cell.replace(grouped["mark"], "")
        cell = cell.replace(",", ".")
    try:
        return float(cell)
    except ValueError:
        raise ValueError(f"{column} is {written[:40]!r}, not a number like 0.5") from None
