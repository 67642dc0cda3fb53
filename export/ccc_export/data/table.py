"""Reads a CSV file as people save it, and names a bad row by its line."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

from ccc_core.errors import CccError
from ccc_core.storage.spreadsheet import check_quotes, find_header, inert

T = TypeVar("T")
Row = dict[str, str]

_AMBIGUOUS = re.compile(r"[1-9]\d{0,2},\d{3}")
_GROUPED = re.compile(r"\d{1,3}(?P<mark>[,. '])\d{3}((?P=mark)\d{3})*(?!(?P=mark))[.,]\d+")


class _SemicolonRow(Row):
    pass


def read_table(path: Path, required: Sequence[str], parse: Callable[[Row], T]) -> list[T]:
    """Parse each row below the header. `parse` raises ValueError to refuse one."""
    lines = io.StringIO(read_text(path)).readlines()
    if not (header := find_header(lines, lambda columns: set(required) <= set(columns))):
        raise CccError(f"{path} needs a header with the columns {', '.join(required)}")
    line, columns, delimiter, padded = header
    widest = len(columns)
    while not columns[-1]:
        columns.pop()
    header_line = line
    reader = csv.reader(
        lines[header_line:], delimiter=delimiter, skipinitialspace=padded, strict=True
    )
    row_type = _SemicolonRow if delimiter == ";" else Row
    parsed, unfilled = [], set(required)
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells):
                if not len(columns) <= len(cells) <= widest or any(cells[len(columns) :]):
                    raise ValueError(f"{len(cells)} cells under {len(columns)} columns")
                check_quotes(cells, delimiter)
                row = row_type(zip(columns, cells, strict=False))
                parsed.append(parse(row))
                unfilled = {column for column in unfilled if not row[column].strip()}
            line = header_line + reader.line_num
    except (ValueError, csv.Error) as error:
        raise CccError(f"{path}, line {line + 1}: {error}") from error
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


def plain_text(cell: str) -> str:
    """Drop the apostrophe that keeps a spreadsheet from running a post as a formula."""
    return cell[1:] if inert(cell[1:]) == cell else cell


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
