"""JSON that is not one record to a line: an array, indented objects, or a chat's whole export.

It is only cut into records here, not parsed. Each record then meets the same parser, limits and
dead letters as a line of JSON Lines, and one bad value costs one record.
"""

import re
from collections.abc import Iterable, Iterator
from io import BufferedReader
from itertools import chain

from ccc_core import limits
from ccc_core.errors import CccError

Piece = tuple[bytes, bool]
"""A mark or a run of other bytes, and whether it lies within a string."""

_MARK_OR_RUN = re.compile(rb'["\\\[\]{},]|[^"\\\[\]{},]+')
_STEPS = {b"{": 1, b"[": 1, b"}": -1, b"]": -1}
_BEFORE_MESSAGES = (b'{"messages":', b',"messages":')


class _Unbalanced(Exception):
    pass


def json_values(file: BufferedReader) -> Iterator[tuple[int, bytes]]:
    pieces, number = _pieces(iter(file.read1, b"")), 0
    try:
        for record, is_whole in _items(pieces):
            for value in [record] if is_whole else _pages_or_start(record, pieces):
                yield number + 1, value
            number += 1
    except _Unbalanced:
        raise _not_valid(file.name, f"after record {number}") from None


def long_line(start: bytes, rest: Iterator[bytes], name: str, number: int) -> Iterator[bytes]:
    """The pages of a line that is over the limit. One with no messages stays as it is."""
    pieces, is_paged = _pieces(chain([start], rest)), False
    try:
        for page in _pages(pieces) if start.lstrip().startswith(b"{") else ():
            is_paged = True
            yield page
        if is_paged and any(piece.strip() for piece, _ in pieces):
            raise _Unbalanced
    except _Unbalanced:
        if is_paged:
            raise _not_valid(name, f"on line {number}") from None
    if not is_paged:
        yield start


def _not_valid(name: str, where: str) -> CccError:
    return CccError(
        f"{name} is not valid JSON {where}: it is cut short, "
        "or a quote or a bracket lacks its partner"
    )


def _items(pieces: Iterator[Piece], *, in_array: bool = False) -> Iterator[tuple[bytes, bool]]:
    """Each record of a file, or of an array that is open, and whether it was read to its end.

    Of a file's object that is over the limit, the caller has to take the remaining pieces.
    """
    record = bytearray()
    arrays, depth = int(in_array), 0  # The brackets that are open around the record, and within it.
    for piece, in_string in pieces:
        step = 0 if in_string else _STEPS.get(piece, 0)
        is_between_records = not in_string and depth == 0 and piece in (b"[", b",", b"]")
        if is_between_records:
            arrays += step
        else:
            depth += step
            if len(record) <= limits.RECORD_BYTES:
                record += piece if in_string else piece.strip()
            if len(record) > limits.RECORD_BYTES and not in_array and record.startswith(b"{"):
                yield bytes(record), False
                record, depth = bytearray(), 0
        if arrays < 0 or depth < 0:
            break
        if record and depth == 0 and (is_between_records or step):
            yield bytes(record), True
            record.clear()
        if in_array and not arrays:
            return
    if arrays or depth or record:
        raise _Unbalanced


def _pages_or_start(start: bytes, rest: Iterator[Piece]) -> Iterator[bytes]:
    pages = _pages(chain(_pieces([start]), rest))
    yield next(pages, start)
    yield from pages


def _pages(pieces: Iterator[Piece]) -> Iterator[bytes]:
    """An object's lists of `messages`, at any depth, as small exports of one message each.

    A page repeats what stands before its list, which is where an export names the chat.
    """
    above = [bytearray()]  # What each open bracket holds so far.
    for piece, in_string in pieces:
        step = 0 if in_string else _STEPS.get(piece, 0)
        if step and piece == b"[" and above[-1].endswith(_BEFORE_MESSAGES):
            for message, _ in _items(pieces, in_array=True):
                yield b"%s[%s]}" % (above[-1], message)
            piece = b"[]"
        elif step > 0:
            above.append(bytearray())
        elif step < 0:
            piece = bytes(above.pop()) + piece
            if len(above) == 1:
                return
        if len(above[-1]) <= limits.RECORD_BYTES:
            above[-1] += piece if in_string else piece.strip()
    raise _Unbalanced


def _pieces(chunks: Iterable[bytes]) -> Iterator[Piece]:
    in_string = escaped = False
    for chunk in chunks:
        for piece in _MARK_OR_RUN.findall(chunk):
            in_string ^= piece == b'"' and not escaped
            escaped = piece == b"\\" and not escaped
            yield piece, in_string
