"""Runs Java programs from jars that Maven fetches once, and that are pinned by checksum.

After a change to a pom.xml, write its SHA256SUMS again with `sha256sum *.jar`.
"""

import fcntl
import hashlib
import os
import shutil
import subprocess
from functools import cache
from pathlib import Path

from ccc_stream.up.java import find_java, kafka_jars

PINS = Path(__file__).with_name("jars")
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "ccc-router"
# Quick to start and small, where Java's defaults aim at a long run on a large machine.
_FRUGAL = ["-Xmx768m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData"]


def java(jars, main_class, *arguments, log_level="warn", options=()):
    """The command line. `jars` is `broker`, for those of `ccc up`, or names a folder of PINS."""
    logging = [f"-Dorg.slf4j.simpleLogger.{each}" for each in _logging(log_level)]
    flags = [*_FRUGAL, *logging, *options, "-cp", class_path(jars)]
    return ["java", *flags, main_class, *map(str, arguments)]


@cache
def class_path(name):
    find_java()
    return os.pathsep.join(map(str, kafka_jars())) if name == "broker" else f"{jar_folder(name)}/*"


def jar_folder(name):
    pinned = (PINS / name / "SHA256SUMS").read_text()
    folder = CACHE / f"{name}-{hashlib.sha256(pinned.encode()).hexdigest()[:12]}"
    CACHE.mkdir(parents=True, exist_ok=True)
    with folder.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if _differing(folder, pinned):
            _fetch(name, folder)
        if differing := _differing(folder, pinned):
            raise SystemExit(f"{folder / differing[0]} is not as {PINS / name}/SHA256SUMS says")
    return folder


def _differing(folder, pinned):
    wanted = {tuple(line.split()) for line in pinned.splitlines()}
    found = {(hashlib.sha256(j.read_bytes()).hexdigest(), j.name) for j in folder.glob("*.jar")}
    return sorted(name for _, name in wanted ^ found)


def _fetch(name, folder):
    if not shutil.which("mvn"):
        raise SystemExit("fetching Kafka Connect's jars needs Maven")
    shutil.rmtree(folder, ignore_errors=True)
    goal = ["dependency:copy-dependencies", "-DincludeScope=runtime", f"-DoutputDirectory={folder}"]
    subprocess.run(["mvn", "--quiet", "--batch-mode", *goal], cwd=PINS / name, check=True)


def _logging(level):
    return f"defaultLogLevel={level}", "showDateTime=true", "dateTimeFormat=HH:mm:ss.SSS"
