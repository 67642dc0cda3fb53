import bz2
import gzip
import io
import lzma
import os
import sys
from pathlib import Path

import pytest

from ccc_core.errors import CccError
from ccc_core.events.compressed import zstd
from ccc_core.events.files import open_events
from ccc_core.formats import read_file
from ccc_stream import terminal
from tests.support.sources import CASES, SAMPLES, events_of

REDDIT = (SAMPLES / "reddit.jsonl").read_bytes()
LINES = b"".join(b'{"id": "%s"}\n' % os.urandom(500).hex().encode() for _ in range(1_000))


def long_window(content):
    """As `zstd --long=31` writes from a pipe. Only the header changes, which spares the memory."""
    packer = zstd.ZstdCompressor()
    frame = packer.compress(content) + packer.flush()
    return frame[:5] + bytes([(31 - 10) << 3]) + frame[6:]


def in_two_parts(pack):
    return lambda content: pack(content[:200]) + pack(content[200:])


PACKERS = {
    "gzip": gzip.compress,
    "zstd": zstd.compress,
    "long window": long_window,
    "pzstd": lambda content: b"\x50\x2a\x4d\x18\4\0\0\0size" + zstd.compress(content),
    "joined gzip": in_two_parts(gzip.compress),
    "joined zstd": in_two_parts(zstd.compress),
}


@pytest.mark.parametrize("packer", PACKERS)
@pytest.mark.parametrize(
    "plain",
    [
        SAMPLES / "reddit.jsonl",
        *(CASES / n for n in ("discord.csv", "telegram.json", "disqus.xml")),
    ],
    ids=lambda path: path.name,
)
def test_a_compressed_file_gives_the_same_events(tmp_path, packer, plain):
    (tmp_path / "dump").write_bytes(PACKERS[packer](plain.read_bytes()))
    assert events_of(tmp_path / "dump", plain.stem) == events_of(plain, plain.stem) != []


def test_the_long_window_is_one_that_the_library_would_refuse():
    with pytest.raises(zstd.ZstdError, match="too much memory"):
        zstd.decompress(long_window(REDDIT))


@pytest.fixture
def piped(monkeypatch):
    def piped(content):
        source, sink = os.pipe()
        os.write(sink, content)
        os.close(sink)
        with io.FileIO(source) as pipe:
            monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(pipe)))
            return events_of(Path("-"), "reddit")

    return piped


@pytest.mark.parametrize("packer", ["gzip", "long window"])
def test_on_standard_input(piped, packer):
    assert piped(PACKERS[packer](REDDIT)) == events_of(SAMPLES / "reddit.jsonl", "reddit")


def test_a_zip_file_needs_its_name(piped):
    with pytest.raises(CccError, match="cannot be read from a pipe"):
        piped(b"PK\3\4")


@pytest.mark.parametrize("pack", [gzip.compress, zstd.compress])
def test_a_file_that_is_cut_short_gives_its_whole_lines_and_says_so(tmp_path, pack):
    (tmp_path / "dump").write_bytes(pack(LINES)[:-100_000])
    values = []
    with pytest.raises(CccError, match="dump is cut short"), open_events(tmp_path / "dump") as file:
        values.extend(value for _, value in read_file(file))
    assert len(values) > 500 and values == LINES.splitlines()[: len(values)]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (gzip.compress(REDDIT)[:-8] + bytes(8), "is damaged"),
        (gzip.compress(REDDIT)[:10] + b"\xff" * 50, "is damaged"),
        (zstd.compress(REDDIT) + b"more than a frame", "is damaged"),
        (zstd.compress(REDDIT)[:5], "is cut short"),
        (bz2.compress(REDDIT), "packed with bzip2"),
        (lzma.compress(REDDIT), "packed with xz"),
        (b"7z\xbc\xaf\x27\x1c\0\4", "packed with 7z"),
        (gzip.compress(b"comments.json".ljust(257, b"\0") + b"ustar\0"), "packed with tar"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_what_cannot_be_unpacked_names_the_cause(tmp_path, content, cause):
    (tmp_path / "dump").write_bytes(content)
    with pytest.raises(CccError, match=cause):
        events_of(tmp_path / "dump", "reddit")


@pytest.mark.parametrize("pack", [gzip.compress, zstd.compress])
def test_the_progress_bar_follows_the_compressed_bytes(tmp_path, monkeypatch, pack):
    (tmp_path / "dump").write_bytes(packed := pack(LINES))
    done = []
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setattr(terminal.Progress, "update", lambda *_, **k: done.append(k["completed"]))
    with terminal.lines_with_progress(tmp_path / "dump") as lines:
        assert sum(1 for _ in lines) == len(done)
    assert done == sorted(done) and done[0] < len(packed) / 2 and done[-1] == len(packed)
