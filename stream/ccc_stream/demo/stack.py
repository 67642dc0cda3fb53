"""The embedded broker and a worker, as child processes that never outlive the demo."""

import asyncio
import os
import socket
import subprocess
import sys
import webbrowser
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import ExitStack, asynccontextmanager
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NoReturn

from pydantic import SecretStr

from ccc_core.errors import CccError
from ccc_stream.console.settings import ConsoleSettings
from ccc_stream.embedded import HOST, broker_command, free_port
from ccc_stream.kafka.provision import provision
from ccc_stream.kafka.reading import backlog
from ccc_stream.settings import RoutingSettings, TopicSettings
from ccc_stream.settings.base import variable


@dataclass
class Stack:
    settings: TopicSettings
    folder: Path
    _cleanup: ExitStack
    _children: dict[str, subprocess.Popen[bytes]] = field(default_factory=dict)

    def start(self, name: str, command: Sequence[str], environment: Mapping[str, str]) -> None:
        with (self.folder / f"{name}.log").open("wb") as log:
            child = subprocess.Popen(
                command, env=environment, stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )
        self._children[name] = child
        # Nothing in them is worth a graceful stop.
        self._cleanup.callback(child.wait)
        self._cleanup.callback(child.kill)

    def start_ccc(self, command: str, settings: Mapping[str, object]) -> None:
        """Runs `ccc COMMAND` against this stack, never the cluster in the user's variables."""
        inherited = {k: v for k, v in os.environ.items() if not k.upper().startswith("CCC_")}
        ours = {**settings, "broker": self.settings.broker, "state_dir": self.folder}
        variables = {variable(name): str(value) for name, value in ours.items()}
        self.start(command, [sys.executable, "-m", "ccc_stream", command], inherited | variables)

    async def pause(self, seconds: float = 0.2) -> None:
        """Raises if a child has ended."""
        await asyncio.sleep(seconds)
        # The Kafka client swallows a cancellation that meets one of its own.
        if (task := asyncio.current_task()) and task.cancelling():
            raise asyncio.CancelledError
        for name, child in self._children.items():
            if child.poll() is not None:
                last_words = (self.folder / f"{name}.log").read_text().strip().rpartition("\n")[2]
                raise CccError(f"the {name} stopped: {last_words.removeprefix('ccc: ')}")

    async def until_listening(self, port: int) -> None:
        while True:
            with socket.socket() as probe:
                if probe.connect_ex((HOST, port)) == 0:
                    return
            await self.pause(0.05)

    async def until_routed(self) -> None:
        while await backlog(self.settings):
            await self.pause()

    async def serve_console(self, port: int, policy: Path | None) -> NoReturn:
        port = free_port(port)
        given = ConsoleSettings.load(http_host=HOST, console_url=None, console_user_header=None)
        login = {"console_password": password} if (password := given.password()) else {}
        rules = {"policy": policy} if policy else {}
        self.start_ccc("console", {"http_port": port, **login, **rules})
        await self.until_listening(port)
        address = f"http://{HOST}:{port}"
        print(f"\nThe review console is at {address}")
        print(f"Add posts with: ccc publish --broker {self.settings.broker} FILE")
        print("Ctrl-C stops it. Nothing is kept.", flush=True)
        if sys.stdout.isatty():
            webbrowser.open(address)
        while True:
            await self.pause()


@asynccontextmanager
async def running_stack(routing: RoutingSettings) -> AsyncIterator[Stack]:
    port = free_port()
    # Built without validation, which is also what keeps the environment out.
    settings = TopicSettings.model_construct(broker=f"{HOST}:{port}")
    with TemporaryDirectory(prefix="ccc-demo-") as folder, ExitStack() as cleanup:
        stack = Stack(settings, Path(folder), cleanup)
        stack.start("broker", broker_command(port), {})
        await stack.until_listening(port)
        await provision(settings)
        stack.start_ccc("worker", _as_text(routing))
        yield stack


def _as_text(settings: RoutingSettings) -> dict[str, object]:
    given = settings.model_dump(exclude_unset=True, exclude_none=True)
    return {k: v.get_secret_value() if isinstance(v, SecretStr) else v for k, v in given.items()}
