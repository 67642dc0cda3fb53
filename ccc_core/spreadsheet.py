"""CSV that a spreadsheet shows as text and never runs."""

import csv
from collections.abc import Iterable
from typing import TextIO

_FORMULA_STARTS = ("=", "+", "-", "@", "\uff1d", "\uff0b", "\uff0d", "\uff20")


def inert(cell: object) -> object:
    if isinstance(cell, str) and (
        cell.lstrip().startswith(_FORMULA_STARTS) or cell.startswith(("\t", "\r", "\n"))
    ):
        return "'" + cell
    return cell


def write_csv(file: TextIO, rows: Iterable[Iterable[object]]) -> None:
    # Quoting all text keeps a cell whole in locales that split on semicolons.
    csv.writer(file, quoting=csv.QUOTE_NONNUMERIC).writerows(map(inert, row) for row in rows)
