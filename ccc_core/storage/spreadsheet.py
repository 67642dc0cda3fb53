"""CSV as spreadsheets save it, and CSV that they show as text and never run."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from typing import NamedTuple, TextIO, TypeVar

from ccc_core import limits
from ccc_core.errors import CccError

T = TypeVar("T")

QUOTE_IT = "quote cells that hold the separator"
_FORMULA_STARTS = ("=", "+", "-", "@", "\uff1d", "\uff0b", "\uff0d", "\uff20")
_SEPARATORS = ",;\t|"
_LINES_BEFORE_HEADER = 20


class Header(NamedTuple):
    line: int
    columns: list[str]
    separator: str
    padded: bool


@lru_cache(maxsize=1024)
def column_name(cell: str) -> str:
    """`Thread ID`, `threadId` and `thread-id` are all `thread_id`."""
    return re.sub(r"[\s_-]+|(?<=[a-z])(?=[A-Z])", "_", cell.strip()).lower()


def find_header(lines: Iterable[str], fits: Callable[[list[str]], bool]) -> Header | None:
    """Takes lines up to the first whose columns fit, since a title may stand above it."""
    for number, line in enumerate(islice(lines, _LINES_BEFORE_HEADER), start=1):
        for separator in _SEPARATORS:
            with suppress(csv.Error):
                cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
                if fits(columns := [column_name(cell) for cell in cells]):
                    return Header(number, columns, separator, padded=f"{separator} " in line)
    return None


def rows_under(
    header: Header, lines: Iterable[str], file: object, parse: Callable[[list[str]], T]
) -> Iterator[tuple[int, T]]:
    """Each row, with its line number. `parse` raises ValueError to refuse one."""
    columns = header.columns
    if twice := {name for name in columns if name and columns.count(name) > 1}:
        raise CccError(f"{file} has two columns named {min(twice)!r}")
    csv.field_size_limit(limits.RECORD_BYTES)
    rows = csv.reader(
        lines, delimiter=header.separator, skipinitialspace=header.padded, strict=True
    )
    number = header.line + 1
    try:
        for cells in rows:
            # Files that were joined end to end repeat their header.
            if any(map(str.strip, cells)) and list(map(column_name, cells[:2])) != columns[:2]:
                _check_quotes(cells, header.separator)
                if len(cells) > len(columns):
                    raise ValueError(f"{len(cells)} cells under {len(columns)} columns; {QUOTE_IT}")
                yield number, parse(cells)
            number = header.line + rows.line_num + 1
    except UnicodeDecodeError:
        raise
    except (csv.Error, ValueError) as error:
        raise CccError(f"{file}, line {number}: {error}") from None


def _check_quotes(cells: list[str], separator: str) -> None:
    """Many programs write tab-separated text unquoted, so a post's own quote can swallow rows."""
    for place, cell in enumerate(cells if separator == "\t" else ()):
        later = [line for line in cell.split("\n")[1:] if line.strip()]
        if later and all(line.count("\t") >= max(place, 1) and line[0] != "\t" for line in later):
            raise ValueError(
                "a cell begins with a quote and takes in lines that look like rows; "
                "save the file as CSV or JSON Lines"
            )


def inert(cell: object) -> object:
    if isinstance(cell, str) and (
        cell.lstrip().startswith(_FORMULA_STARTS) or cell.startswith(("\t", "\r", "\n"))
    ):
        return "'" + cell
    return cell


def unguarded(cell: str) -> str:
    """The reverse of `inert`."""
    return cell[1:] if inert(cell[1:]) == cell else cell


def write_csv(file: TextIO, rows: Iterable[Iterable[object]]) -> None:
    # Quoting all text keeps a cell whole in locales that split on semicolons.
    csv.writer(file, quoting=csv.QUOTE_NONNUMERIC).writerows(map(inert, row) for row in rows)
