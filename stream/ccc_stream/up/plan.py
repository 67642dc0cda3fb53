"""Checks every setting, prepares the folder, and says which parts to run."""

import fcntl
import os
import socket
import sys
import time
from pathlib import Path

from ccc_core.errors import CccError
from ccc_core.model.bundle import read_manifest
from ccc_stream.act.settings import ActionSettings
from ccc_stream.console.settings import ConsoleSettings
from ccc_stream.embedded import HOST, free_port
from ccc_stream.ingest.settings import IngestSettings
from ccc_stream.serve.settings import ServeSettings
from ccc_stream.settings import Settings, WorkerSettings
from ccc_stream.settings.base import variable
from ccc_stream.up.broker import broker_command
from ccc_stream.up.secrets import provide_secrets
from ccc_stream.up.settings import UpSettings
from ccc_stream.up.supervisor import Part, Plan

PARTS: dict[str, type[Settings]] = {
    "worker": WorkerSettings,
    "act": ActionSettings,
    "ingest": IngestSettings,
    "serve": ServeSettings,
    "console": ConsoleSettings,
}
_GROUPS: list[type[Settings]] = [UpSettings, *PARTS.values()]
KNOWN = {variable(name) for group in _GROUPS for name in group.model_fields}

# The parts of a copy that was just killed hold the lock until they are gone.
_LOCK_SECONDS = 3


def lock(state_dir: Path) -> int:
    """A descriptor that every part inherits."""
    state_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    held = os.open(state_dir / "up.lock", os.O_CREAT | os.O_RDWR, 0o600)
    deadline = time.monotonic() + _LOCK_SECONDS
    while True:
        try:
            fcntl.flock(held, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            if time.monotonic() > deadline:
                raise CccError(f"another `ccc up` is running in {state_dir}") from None
            time.sleep(0.1)
        else:
            os.set_inheritable(held, True)
            return held


def prepare(settings: UpSettings, held: int) -> Plan:
    if os.environ.get("CCC_HTTP_PORT"):
        raise CccError("unset CCC_HTTP_PORT: each part has its own, such as CCC_CONSOLE_PORT")
    has_cluster = bool(os.environ.get("CCC_BROKER"))
    _default("registry", settings.state_dir / "registry")
    _default("broker", f"{HOST}:{settings.kafka_port}")
    # A short wait keeps an idle broker busy. A fetch still returns as soon as a post comes.
    _default("fetch_wait_ms", 1000)
    os.environ["CCC_STATE_DIR"] = str(settings.state_dir)
    made = provide_secrets(settings.state_dir)

    names = [name for name in PARTS if name != "act" or os.environ.get("CCC_ACTION_URL")]
    for name in names:
        PARTS[name].load()
    _check_files_and_keys()
    host = os.environ.get("CCC_HTTP_HOST") or HOST
    ports = {name: getattr(settings, f"{name}_port") or free_port() for name in names}
    _require_free(ports | ({} if has_cluster else {"kafka": settings.kafka_port}), host)

    parts = [_part(name, host, port) for name, port in ports.items()]
    # One stage, so that webhooks are taken while the worker rebuilds its cache.
    stages = [parts]
    if not has_cluster:
        stages.insert(0, [Part("kafka", broker_command(settings), {}, HOST, settings.kafka_port)])
    return Plan(stages, _greeting(settings, parts, made), held)


def _check_files_and_keys() -> None:
    """A part would say the same, but only after the broker's start and three tries."""
    worker, act = WorkerSettings.load(), ActionSettings.load()
    worker.load_policy()
    worker.reader()
    if worker.model:
        read_manifest(worker.model)
    if act.action_url and not (act.action_secret or act.action_secret_file):
        raise CccError(f"set CCC_ACTION_SECRET to the key or token for {act.action_format}")


def _default(name: str, value: object) -> None:
    os.environ[variable(name)] = os.environ.get(variable(name)) or str(value)


def _require_free(ports: dict[str, int], host: str) -> None:
    for name, port in ports.items():
        where, setting = HOST if name == "kafka" else host, variable(f"{name}_port")
        try:
            family = socket.AF_INET6 if ":" in where else socket.AF_INET
            socket.create_server((where, port), family=family).close()
        except OSError as error:
            cure = f"set {setting}{', or CCC_BROKER to use a cluster' * (name == 'kafka')}"
            raise CccError(f"cannot listen on {where}:{port}: {error.strerror}; {cure}") from None
        if list(ports.values()).count(port) > 1:
            raise CccError(f"two parts have the port {port}; change {setting}")


def _part(name: str, host: str, port: int) -> Part:
    reachable = {"0.0.0.0": HOST, "::": "::1"}.get(host, host)
    command = [sys.executable, "-P", "-m", "ccc_stream", name]
    return Part(name, command, {"CCC_HTTP_PORT": str(port)}, reachable, port, "/readyz")


def _greeting(settings: UpSettings, parts: list[Part], made: dict[str, Path]) -> str:
    at = {each.name: each.address for each in parts}
    actions = (
        f"sent, with metrics at {at['act']}/metrics"
        if "act" in at
        else "off until you set CCC_ACTION_URL"
    )
    rows = {
        "console": os.environ.get("CCC_CONSOLE_URL") or at["console"],
        "webhooks": at["ingest"],
        "checks": at["serve"],
        "actions": actions,
        "metrics": f"{at['worker']}/metrics",
        "Kafka": os.environ["CCC_BROKER"],
        "data": str(settings.state_dir),
        **{name.replace("_", " "): f"in {file}" for name, file in made.items()},
    }
    table = "\n".join(f"  {name:<17} {value}" for name, value in rows.items())
    return (
        f"ccc-router is up.\n\n{table}\n\n"
        "Next, give your forum the webhooks' address and secret, and open the console.\n"
        "Ctrl-C stops it, and `ccc up --systemd` prints a unit that starts it at boot."
    )
