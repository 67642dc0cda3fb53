"""What only `ccc up` needs, and the file that holds every part's settings."""

import io
import os
from collections.abc import Collection
from difflib import get_close_matches
from pathlib import Path

from dotenv.parser import parse_stream
from pydantic import Field

from ccc_core.errors import CccError
from ccc_stream.settings import Settings

MAVEN_CENTRAL = "https://repo.maven.apache.org/maven2"


class UpSettings(Settings):
    state_dir: Path = Field(Path("ccc-state"), description="Holds all data.")
    console_port: int = Field(8090, ge=1, lt=2**16, description="The console's port.")
    ingest_port: int = Field(8091, ge=1, lt=2**16, description="The port for webhooks.")
    serve_port: int = Field(8092, ge=1, lt=2**16, description="The server's port.")
    kafka_port: int = Field(9092, ge=1, lt=2**16, description="Its own broker's port.")
    worker_port: int | None = Field(None, ge=1, lt=2**16, description="For metrics. Unset: any.")
    act_port: int | None = Field(None, ge=1, lt=2**16, description="The same, of `ccc act`.")
    maven_url: str = Field(
        MAVEN_CENTRAL, pattern=r"^(https?|file)://", description="Where Kafka's jars come from."
    )


def adopt_file(path: Path, known: Collection[str]) -> None:
    """Each line becomes a variable, unless that is set already."""
    try:
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise CccError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise CccError(f"{path} is not UTF-8; save it as that") from None
    values: dict[str, str] = {}
    for entry in parse_stream(io.StringIO(text)):
        written = entry.original.string
        line = entry.original.line + written[: -len(written.lstrip()) or None].count("\n")
        if entry.error or (entry.key and entry.value is None):
            raise CccError(f"{path}, line {line}: write one setting to a line, like CCC_SITE=a.org")
        if not entry.key:
            continue
        if (name := entry.key.upper()) not in known:
            likely = "".join(f"; try {each}" for each in get_close_matches(name, known, 1))
            raise CccError(f"{path}, line {line}: there is no setting {entry.key}{likely}")
        if name in values:
            raise CccError(f"{path}, line {line}: {name} is set twice")
        values[name] = entry.value or ""
    os.environ.update({name: value for name, value in values.items() if not os.environ.get(name)})
