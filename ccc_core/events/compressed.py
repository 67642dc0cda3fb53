"""Files that are compressed, which their first bytes tell."""

import gzip
import re
import sys
import zlib
from io import BufferedIOBase, BufferedReader, RawIOBase
from typing import Any

from ccc_core.errors import CccError

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

HEAD_BYTES = 2**16
"""As much of a file as is looked at to tell its kind."""

_GZIP = re.compile(rb"\x1f\x8b")
# pzstd begins with a frame that is to be skipped.
_ZSTD = re.compile(rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18")
# Reddit's dumps need 2 GB, and the library refuses more than 128 MB unless it is told.
_WINDOW: dict[int, int] = {zstd.DecompressionParameter.window_log_max: 31}
_NOT_READ = {
    "7z": re.compile(rb"7z\xbc\xaf\x27\x1c"),
    "bzip2": re.compile(rb"BZh[1-9]1AY&SY"),
    "xz": re.compile(rb"\xfd7zXZ\0"),
    "tar": re.compile(rb".{257}ustar( {2})?\0", re.DOTALL),
}


def unpacked(file: BufferedReader) -> BufferedReader:
    """The file itself, unless it is gzip or zstd. `file.tell()` says how far the reading is."""
    if _GZIP.match(file.peek()):
        file = BufferedReader(
            _Content(gzip.GzipFile(fileobj=file, mode="rb"), file.name), HEAD_BYTES
        )
    elif _ZSTD.match(file.peek()):
        file = BufferedReader(_Content(zstd.ZstdFile(file, options=_WINDOW), file.name), HEAD_BYTES)
    for kind, mark in _NOT_READ.items():
        if mark.match(file.peek()):
            raise CccError(f"{file.name} is packed with {kind}; unpack it first")
    return file


class _Content(RawIOBase):
    """Names the file and the cause where the unpacking fails, whichever reader is at work."""

    def __init__(self, stream: BufferedIOBase, name: str) -> None:
        self._stream, self.name = stream, name

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any, /) -> int:
        try:
            # Unlike `readinto`, it keeps back nothing that came before a fault.
            return self._stream.readinto1(buffer)
        except EOFError:
            raise CccError(f"{self.name} is cut short; download or copy it again") from None
        except (gzip.BadGzipFile, zlib.error, zstd.ZstdError) as error:
            raise CccError(f"{self.name} is damaged, and cannot be unpacked: {error}") from None
