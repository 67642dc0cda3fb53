"""CSV exports of comments, turned into the JSON that a forum would have published."""

import io
import re
from collections.abc import Iterator, Set
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import Any

import orjson

from ccc_core.errors import CccError
from ccc_core.storage.spreadsheet import QUOTE_IT, find_header, rows_under

_SPELLINGS_OF_NULL = {"", "null", "none", "nan", "na", "n/a", "\\n", "0000-00-00 00:00:00"}
_ID_COLUMN = re.compile(r"(\w+_|author)?id")  # Discord's `AuthorID`, in any case.
_TEXT_COLUMN = re.compile(
    r"(?!parent_)(.+[_.])?(text|selftext|body|content|message|comment|raw|html)(_original|_display)?"
)
_REST_OF_A_SENTENCE = re.compile(r" [^\W\d]")
_WHOLE_FLOAT = re.compile(r"(\d+)\.0")
_DAY_NUMBER = re.compile(r"\d{5}([.,]\d+)?")
_SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)
_ROUNDED_NUMBER = re.compile(r"\d([.,]\d+)?E\+\d+", re.I)


def has_header(head: bytes, needed: Set[str] = frozenset()) -> bool:
    lines = head.decode(errors="replace").splitlines()
    header = find_header((line for line in lines if not line.startswith("{")), _names_events)
    return header is not None and needed <= set(header.columns)


def _names_events(columns: list[str]) -> bool:
    """A field map may name any column as the id, so a text's column will do too."""
    has_text = any(map(_TEXT_COLUMN.fullmatch, columns)) and sum(map(bool, columns)) > 2
    return has_text or (any(map(_ID_COLUMN.fullmatch, columns)) and len(columns) > 1)


def read_table(file: io.BufferedReader) -> Iterator[tuple[int, bytes]]:
    text = io.TextIOWrapper(file, encoding="utf-8", newline="")
    try:
        if not (header := find_header(text, _names_events)):
            raise CccError(f"{file.name} has no header row with the columns id, thread_id and text")
        yield from rows_under(header, text, file.name, partial(_as_json, header.columns))
    except UnicodeDecodeError:
        raise CccError(f"{file.name} is not UTF-8 text; save it as CSV UTF-8") from None
    finally:
        if not file.closed:
            text.detach()


def _as_json(columns: list[str], cells: list[str]) -> bytes:
    # An unquoted separator cuts a post short, and the rest would never be read.
    for before, column, cell in zip(columns, columns[1:], cells[1:], strict=False):
        holds_no_words = not column or _ID_COLUMN.fullmatch(column)
        if holds_no_words and _TEXT_COLUMN.fullmatch(before) and _REST_OF_A_SENTENCE.match(cell):
            raise ValueError(f"{before} seems to run on into the column {column!r}; {QUOTE_IT}")
    named = zip(columns, cells, strict=False)
    return orjson.dumps({name: _value(name, cell) for name, cell in named if name})


def _value(column: str, cell: str) -> Any:
    if _TEXT_COLUMN.fullmatch(column):
        return cell.replace("\r\n", "\n")
    cell = cell.strip()
    if cell.lower() in _SPELLINGS_OF_NULL:
        return None
    if column == "metadata":
        with suppress(orjson.JSONDecodeError):
            return orjson.loads(cell)
    if (column.endswith("_at") or column == "date") and _DAY_NUMBER.fullmatch(cell):
        seconds = round(float(cell.replace(",", ".")) * 86_400)
        return _SPREADSHEET_EPOCH + timedelta(seconds=seconds)
    if _ID_COLUMN.fullmatch(column):
        if _ROUNDED_NUMBER.fullmatch(cell):
            raise ValueError(f"a spreadsheet rounded {column} to {cell}; export the column as text")
        if whole := _WHOLE_FLOAT.fullmatch(cell):
            return whole[1]
    return cell
