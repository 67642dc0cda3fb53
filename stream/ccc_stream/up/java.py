"""Finds Java, and fetches Apache Kafka's jars once. `kafka.sha256` pins each of them."""

import hashlib
import os
import re
import shutil
import subprocess
import sys
from http.client import HTTPException
from pathlib import Path
from urllib.request import urlopen

from ccc_core.errors import CccError
from ccc_core.storage.atomic import atomically
from ccc_stream.up.settings import MAVEN_CENTRAL

_PINS = Path(__file__).with_name("kafka.sha256")
_OLDEST_JAVA = 17
_PATIENCE_SECONDS = 60
_CURE = "install openjdk-17-jre-headless, or name a Kafka cluster in CCC_BROKER"


def find_java() -> str:
    home = os.environ.get("JAVA_HOME")
    if not (
        java := (home and shutil.which("java", path=Path(home, "bin"))) or shutil.which("java")
    ):
        raise CccError(f"Apache Kafka needs Java {_OLDEST_JAVA} or later: {_CURE}")
    said = subprocess.run([java, "-version"], capture_output=True, text=True, check=False).stderr
    version = re.search(r'version "(\d+)', said)
    if not version or int(version[1]) < _OLDEST_JAVA:
        raise CccError(f"Apache Kafka needs Java {_OLDEST_JAVA} or later, not {java}: {_CURE}")
    return java


def kafka_jars(repository: str = MAVEN_CENTRAL) -> list[Path]:
    """Each start checks them, and fetches any that is missing or damaged."""
    folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "ccc-router/kafka"
    pins = {path: digest for digest, path in map(str.split, _PINS.read_text().splitlines())}
    jars = {path: folder / Path(path).name for path in pins}
    stale = [
        p for p, jar in jars.items() if not jar.exists() or _digest(jar.read_bytes()) != pins[p]
    ]
    if stale:
        print(f"Fetching Apache Kafka into {folder}, once.", file=sys.stderr)
    for path in stale:
        content = _fetched(url := f"{repository.rstrip('/')}/{path}")
        if _digest(content) != pins[path]:
            raise CccError(f"{url} fails its checksum; name another mirror in CCC_MAVEN_URL")
        with atomically(jars[path]) as draft:
            draft.write_bytes(content)
    return list(jars.values())


def _fetched(url: str) -> bytes:
    try:
        with urlopen(url, timeout=_PATIENCE_SECONDS) as reply:
            return bytes(reply.read())
    except (OSError, HTTPException) as error:
        cause = getattr(error, "reason", None) or error
        raise CccError(f"cannot fetch {url}: {cause}; name a mirror in CCC_MAVEN_URL") from None


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
