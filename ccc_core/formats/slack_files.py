"""Slack's export as files: a folder for each conversation, and in it a file for each day.

A message does not name its conversation, so it is given one here.
"""

import re
import zipfile
import zlib
from codecs import BOM_UTF8
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from io import BufferedReader
from pathlib import Path, PurePosixPath
from typing import cast
from unicodedata import normalize

import orjson

from ccc_core.errors import CccError
from ccc_core.events.compressed import HEAD_BYTES
from ccc_core.events.files import Line, open_events, read_lines
from ccc_core.formats.common import with_fields
from ccc_core.formats.spec import Document

_DAY = re.compile(r"\d{4}-\d\d-\d\d\.json")
_IS_PRIVATE = {"channels.json": False, "groups.json": True, "mpims.json": True, "dms.json": True}
# RuntimeError means a password, or a method of compression that Python lacks.
_UNREADABLE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, RuntimeError)


def export(file: BufferedReader) -> Iterator[Line] | None:
    """The ZIP file, or one day's file that still lies in its folder."""
    if file.peek().startswith(b"PK\x03\x04"):
        return _archive(file)
    path = Path(str(file.name)).absolute()
    if _DAY.fullmatch(path.name) and (listed := _conversations(path.parent.parent)):
        return _day(file, path.parent.name, listed)
    return None


def read_folder(root: Path) -> Iterator[Line]:
    """An export that was unpacked, as some browsers do unasked."""
    if not (listed := _conversations(root)):
        raise CccError(f"cannot read {root}: it is a folder, and no Slack export; name a file")

    def messages() -> Iterator[bytes]:
        for path in sorted(each for each in root.glob("*/*") if _DAY.fullmatch(each.name)):
            with open_events(path) as file:
                yield from (value for _, value in _day(file, path.parent.name, listed))

    return enumerate(messages(), start=1)


def _archive(file: BufferedReader) -> Iterator[Line]:
    if not file.seekable():
        raise CccError(
            f"{file.name} is a ZIP file, which cannot be read from a pipe; name the file"
        )
    try:
        with zipfile.ZipFile(file) as archive:
            messages = (value for _, value in _days(archive))
            yield from enumerate(messages, start=1)
    except _UNREADABLE as error:
        raise CccError(f"{file.name} is cut short, damaged or locked: {error}") from None


def _days(archive: zipfile.ZipFile) -> Iterator[Line]:
    @cache
    def listed_in(folder: PurePosixPath) -> dict[str, Document]:
        return _conversations(zipfile.Path(archive, f"{folder}/" if folder.name else ""))

    days = sorted(name for name in archive.namelist() if _DAY.fullmatch(PurePosixPath(name).name))
    if not days:
        raise CccError(f"{archive.filename} holds no day of a Slack export; unpack it first")
    for name in days:
        folder = PurePosixPath(name).parent
        with BufferedReader(cast(zipfile.ZipExtFile, archive.open(name)), HEAD_BYTES) as day:
            yield from _day(cast(BufferedReader, day), folder.name, listed_in(folder.parent))


def _day(file: BufferedReader, folder: str, listed: dict[str, Document]) -> Iterator[Line]:
    # Slack writes names in UTF-8 without saying so, and macOS takes their accents apart.
    with suppress(UnicodeError):
        folder = folder.encode("cp437").decode()
    folder = normalize("NFC", folder)
    known = {"conversation": listed.get(folder, {"id": folder, "name": folder})} if folder else {}
    return ((number, with_fields(value, known)) for number, value in read_lines(file))


def _conversations(root: Path | zipfile.Path) -> dict[str, Document]:
    """By the names of their folders. A direct conversation's is its id."""
    listed = {}
    for name, is_private in _IS_PRIVATE.items():
        if not (root / name).is_file():
            continue
        try:
            for each in orjson.loads((root / name).read_bytes().removeprefix(BOM_UTF8)):
                known = {"id": each["id"], "name": each.get("name"), "is_private": is_private}
                listed[normalize("NFC", known["name"] or known["id"])] = known
        except (OSError, ValueError, TypeError, KeyError):
            raise CccError(f"cannot read {root / name} as Slack's list of conversations") from None
    return listed
