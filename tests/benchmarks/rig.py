"""What the benchmarks share."""

import json
import os
import platform
import re
import resource
import subprocess
import tempfile
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import NamedTuple

import psutil

from ccc_export.data.reader import read_examples
from tests.support import CCC, environment
from tests.support.brokers import embedded_broker
from tests.support.forum import Forum
from tests.support.release import LAST_RELEASE, unpack_release

FEATURES = {"avx2", "avx_vnni", "avx512f", "avx512_vnni", "amx_int8", "asimddp", "i8mm"}
# The first posts load the detector and the dictionary, so their time counts as the start's.
WARM_UP = 100


@contextmanager
def fresh_forum(address=None):
    """On the embedded broker, unless a cluster is named."""
    with (
        nullcontext(address) if address else embedded_broker() as broker,
        tempfile.TemporaryDirectory() as folder,
    ):
        forum = Forum(broker, Path(folder)).create_topics()
        try:
            yield forum
        finally:
            for service in forum.services:
                service.kill()


def resident_mb(service):
    return psutil.Process(service.process.pid).memory_info().rss / 1e6


def cpu_seconds(service):
    return sum(psutil.Process(service.process.pid).cpu_times()[:2])


def processor():
    cpuinfo = Path("/proc/cpuinfo")
    details = cpuinfo.read_text() if cpuinfo.exists() else ""
    name = re.search(r"model name\s*: (.*)", details)
    return {
        "name": name[1] if name else platform.machine(),
        "cores": os.cpu_count(),
        "features": sorted(FEATURES.intersection(details.split())),
    }


def unseen_posts(file, markup="plain"):
    """The test part of a labelled file."""
    return [post for post in read_examples(Path(file), markup) if post.part == "test"]


def as_lines(texts):
    events = ({"id": n, "thread_id": n, "text": text} for n, text in enumerate(texts))
    return [json.dumps(event).encode() for event in events]


def lines_of(file):
    """Events as they are, or a CSV file's unseen posts as events."""
    if Path(file).suffix == ".csv":
        return as_lines(post.text for post in unseen_posts(file))
    return [line for line in Path(file).read_bytes().splitlines() if line.strip()]


@contextmanager
def last_release():
    with tempfile.TemporaryDirectory() as folder:
        yield unpack_release(LAST_RELEASE, Path(folder))


class Routed(NamedTuple):
    seconds: float
    records: list[bytes]


def route(lines, *flags, code=None):
    """`code` is the folder of another release. No second model's loading is counted."""
    variables = environment(threads=1, multilingual_model="none")
    variables |= {"PYTHONPATH": f"{code}:{code}/stream"} if code else {}
    with tempfile.NamedTemporaryFile(suffix=".jsonl") as events:
        events.write(b"".join(line + b"\n" for line in lines))
        events.flush()
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        command = [*CCC, "route", events.name, *flags]
        routed = subprocess.run(command, capture_output=True, check=True, env=variables, cwd=code)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
    records = routed.stdout.splitlines()
    assert len(records) >= len(lines), routed.stderr
    return Routed(after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, records)


def route_seconds(lines, *flags):
    return route(lines, *flags).seconds
