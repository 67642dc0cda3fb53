"""Files of events as people save them: JSON Lines, a JSON array, or a CSV export."""

import codecs
import re
import sys
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedReader
from pathlib import Path
from typing import cast

from ccc_core import limits
from ccc_core.errors import CccError
from ccc_core.events.compressed import HEAD_BYTES
from ccc_core.events.csv_rows import has_header, read_table
from ccc_core.events.json_values import json_values, long_line

Line = tuple[int, bytes]
"""A record's line number (its place, in an array) and its JSON."""

_ARRAY = re.compile(rb"\s*\[[\s\[]*(\{|\]?\s*\Z)")
_INDENTED_OBJECT = re.compile(rb'\s*\{([^\n]*[,{])?\s*\n\s*"')
_TABLE_NAME = re.compile(r"\.[ct]sv(\.gz|\.zst)?$", re.IGNORECASE)
# Within a cell of a CSV file, the quote would be doubled.
_JSON_LINE = re.compile(rb'\A\s*\{|^[ \t]*\{ *"[^"]+" *:', re.MULTILINE)


@contextmanager
def open_events(path: Path) -> Iterator[BufferedReader]:
    """`-` is standard input."""
    if str(path) == "-":
        yield cast(BufferedReader, sys.stdin.buffer)
        return
    try:
        file = BufferedReader(path.open("rb", buffering=0), HEAD_BYTES)
    except OSError as error:
        raise CccError(f"cannot read {path}: {error.strerror}") from None
    with file:
        yield cast(BufferedReader, file)


def skip_bom(file: BufferedReader) -> bytes:
    """Returns the start of what follows, which stays unread."""
    if file.peek().startswith(codecs.BOM_UTF8):
        file.read(len(codecs.BOM_UTF8))
    return file.peek(HEAD_BYTES)


def read_lines(file: BufferedReader) -> Iterator[Line]:
    """Streams the file's records. A bad one is yielded as it is, to become a dead letter."""
    head = skip_bom(file)
    if b"\0" in head[:8]:
        raise CccError(f"{file.name} is not UTF-8 text; save it as UTF-8 JSON Lines or CSV")
    if b"}\r{" in head and b"\n" not in head:
        raise CccError(f"{file.name} ends its lines with CR alone; save it with LF or CRLF")
    if _ARRAY.match(head) or _INDENTED_OBJECT.match(head):
        return json_values(file)
    if not _JSON_LINE.search(head) and (has_header(head) or _TABLE_NAME.search(str(file.name))):
        return read_table(file)
    return _json_lines(file)


def _json_lines(file: BufferedReader) -> Iterator[Line]:
    def read_some() -> bytes:
        return file.readline(limits.RECORD_BYTES + len(b"\r\n"))

    def rest_of(part: bytes) -> Iterator[bytes]:
        while len(part) > limits.RECORD_BYTES and not part.endswith(b"\n"):
            yield (part := read_some())

    for number, line in enumerate(iter(read_some, b""), start=1):
        # Files that were joined end to end have a mark before each part.
        value = line.removeprefix(codecs.BOM_UTF8).rstrip(b"\r\n")
        if len(line) > limits.RECORD_BYTES and not line.endswith(b"\n"):
            rest = rest_of(line)
            yield from ((number, page) for page in long_line(value, rest, file.name, number))
            deque(rest, maxlen=0)
        elif value.strip():
            yield number, value
