"""A unit that runs `ccc up` as it was called."""

import getpass
import os
import sys
from pathlib import Path
from typing import get_args

from pydantic import SecretStr

from ccc_core.errors import CccError
from ccc_stream.settings.base import variable
from ccc_stream.up.plan import KNOWN, PARTS

_SECRET = {
    variable(name)
    for group in PARTS.values()
    for name, field in group.model_fields.items()
    if SecretStr in get_args(field.annotation)
}


def unit(file: Path | None, flags: dict[str, object]) -> str:
    given = {k: v for k, v in os.environ.items() if v and k in {*KNOWN, "JAVA_HOME"}}
    if secrets := sorted(given.keys() & _SECRET):
        raise CccError(f"anyone can read a unit, so move {secrets[0]} into the settings file")
    given |= {variable(name): str(value) for name, value in flags.items()}
    command = [sys.executable, "-P", "-m", "ccc_stream", "up", *([file.absolute()] if file else [])]
    lines = [
        "[Unit]",
        "Description=ccc-router",
        "Wants=network-online.target",
        "After=network-online.target",
        "",
        "[Service]",
        f"User={getpass.getuser()}",
        f"WorkingDirectory={str(Path.cwd()).replace('%', '%%')}",
        *(f"Environment={_quoted(f'{name}={value}')}" for name, value in sorted(given.items())),
        f"ExecStart={' '.join(_quoted(str(word)).replace('$', '$$') for word in command)}",
        "Restart=always",
        "RestartSec=5",
        "# It stops its parts itself, the broker last.",
        "KillMode=mixed",
        "TimeoutStopSec=120",
        "NoNewPrivileges=true",
        "",
        "[Install]",
        "WantedBy=multi-user.target",
    ]
    return "\n".join(lines)


def _quoted(word: str) -> str:
    escapes = str.maketrans({"\\": "\\\\", '"': '\\"', "%": "%%", "\n": "\\n"})
    return f'"{word.translate(escapes)}"'
