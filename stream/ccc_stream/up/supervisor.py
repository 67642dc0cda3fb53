"""Starts the parts in stages, starts again any that dies or hangs, and stops them in reverse.

It runs for good, so it imports only the standard library, which saves 80 MB.
"""

import asyncio
import ctypes
import json
import os
import signal
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple, NoReturn

_PLAN = "CCC_UP_PLAN"
_PR_SET_PDEATHSIG = 1
_TRIES_AT_THE_START = 3
_LONGEST_PAUSE, _STEADY_SECONDS, _STOP_SECONDS = 30, 60, 30
_HEALTH_SECONDS, _FAILED_CHECKS = 10, 6


class Part(NamedTuple):
    name: str
    command: list[str]
    variables: dict[str, str]
    host: str
    port: int
    readiness: str | None = None
    """A path. With none, the part speaks no HTTP, and is ready once it listens."""

    @property
    def address(self) -> str:
        return f"http://{f'[{self.host}]' if ':' in self.host else self.host}:{self.port}"


class Plan(NamedTuple):
    stages: list[list[Part]]
    greeting: str
    lock: int


class GaveUp(Exception):
    pass


def become_supervisor(plan: Plan) -> NoReturn:
    command = [sys.executable, "-P", "-m", __name__]
    os.execve(sys.executable, command, os.environ | {_PLAN: json.dumps(plan)})


class Keeper:
    """Of one part."""

    def __init__(self, part: Part, lock: int) -> None:
        self.part, self._lock = part, lock
        self.has_been_ready = asyncio.Event()
        self._process: asyncio.subprocess.Process | None = None
        self._is_stopping = False

    async def keep(self) -> None:
        failures = 0
        while True:
            started = time.monotonic()
            last_words = await self._run()
            if self._is_stopping:
                return
            failures = 1 if time.monotonic() - started > _STEADY_SECONDS else failures + 1
            if failures == _TRIES_AT_THE_START and not self.has_been_ready.is_set():
                raise GaveUp(f"the part {self.part.name} does not start: {last_words}")
            pause = min(2 ** (failures - 1), _LONGEST_PAUSE)
            _say("up", f"{self.part.name} has ended, and starts again in {pause} s")
            await asyncio.sleep(pause)
            if self._is_stopping:
                return

    async def stop(self) -> None:
        self._is_stopping = True
        if process := self._process:
            with suppress(ProcessLookupError):
                process.terminate()
            with suppress(TimeoutError):
                await asyncio.wait_for(process.wait(), _STOP_SECONDS)
            self._kill()
            await process.wait()

    async def _run(self) -> str:
        """Until it ends. Gives the last line that it wrote."""
        self._process = process = await asyncio.create_subprocess_exec(
            *self.part.command,
            env=os.environ | self.part.variables,
            stdin=asyncio.subprocess.DEVNULL,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.STDOUT,
            limit=2**24,
            pass_fds=[self._lock],
            # Ctrl-C then reaches only us, and we stop the parts in order.
            start_new_session=True,
            preexec_fn=_die_with_parent(os.getpid()),
        )
        watching, last = asyncio.create_task(self._watch()), ""
        try:
            assert process.stdout
            async for line in process.stdout:
                _say(self.part.name, last := line.decode(errors="replace").rstrip())
            status = await process.wait()
        finally:
            watching.cancel()
        self._kill()
        self._process = None
        return last.removeprefix("ccc: ") or f"it ended with status {status}"

    def _kill(self) -> None:
        """With any process that the part has started."""
        with suppress(ProcessLookupError):
            if self._process:
                os.killpg(self._process.pid, signal.SIGKILL)

    async def _watch(self) -> None:
        while not await _answers(self.part, self.part.readiness):  # noqa: ASYNC110
            await asyncio.sleep(0.2)
        self.has_been_ready.set()
        failed = 0
        while failed < _FAILED_CHECKS:
            await asyncio.sleep(_HEALTH_SECONDS)
            is_well = await _answers(self.part, self.part.readiness and "/healthz")
            failed = 0 if is_well else failed + 1
        _say("up", f"{self.part.name} is stuck")
        self._kill()


async def _answers(part: Part, path: str | None) -> bool:
    try:
        async with asyncio.timeout(_HEALTH_SECONDS):
            reader, writer = await asyncio.open_connection(part.host, part.port)
            try:
                if not path:
                    return True
                writer.write(f"GET {path} HTTP/1.0\r\nHost: localhost\r\n\r\n".encode())
                return b" 200 " in await reader.readline()
            finally:
                writer.close()
    except OSError:
        return False


def _die_with_parent(parent: int) -> Callable[[], None]:
    """Every part survives a kill with nothing lost, while an orphan would hold its port."""
    prctl = ctypes.CDLL(None).prctl

    def in_the_child() -> None:
        prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        if os.getppid() != parent:
            os._exit(1)

    return in_the_child


def _say(name: str, line: str) -> None:
    with suppress(OSError):  # A terminal that was closed is no reason to stop moderating.
        print(f"{name:<7} | {line}", file=sys.stderr, flush=True)


async def supervise(plan: Plan) -> None:
    stages = [[Keeper(part, plan.lock) for part in stage] for stage in plan.stages]
    ended, keeping = asyncio.Event(), list[asyncio.Task[None]]()

    async def start() -> None:
        for stage in stages:
            for keeper in stage:
                keeping.append(asyncio.create_task(keeper.keep()))
                keeping[-1].add_done_callback(lambda _: ended.set())
            for keeper in stage:
                await keeper.has_been_ready.wait()
        print(plan.greeting, flush=True)

    for signum in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(signum, ended.set)
    starting = asyncio.create_task(start())
    await ended.wait()
    starting.cancel()
    for stage in reversed(stages):
        await asyncio.gather(*(keeper.stop() for keeper in stage))
    for task in filter(asyncio.Task.done, keeping):
        task.result()


def main() -> None:
    stages, greeting, lock = json.loads(os.environ.pop(_PLAN))
    parts = [[Part(*fields) for fields in stage] for stage in stages]
    try:
        asyncio.run(supervise(Plan(parts, greeting, lock)))
    except GaveUp as failure:
        sys.exit(f"ccc: {failure}")


if __name__ == "__main__":
    main()
