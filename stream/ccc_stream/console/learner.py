"""Runs `ccc learn` on the verdicts, in a process apart, and puts its bundle in the registry."""

import asyncio
import io
import logging
import os
import sys
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from ccc_core.errors import CccError
from ccc_core.model.bundle import Bundle, read_manifest
from ccc_core.model.manifest import Manifest
from ccc_core.rollout.registry import History, Registry
from ccc_core.storage.spreadsheet import write_csv
from ccc_stream.console.store import exports
from ccc_stream.console.store.database import Database

log = logging.getLogger(__name__)

_PASSED_ON = "CCC_MODEL", "CCC_MULTILINGUAL_MODEL"


class Learner:
    def __init__(self, db: Database, registry: Registry) -> None:
        self._db, self.registry = db, registry
        self._task: asyncio.Task[None] | None = None
        self.refusal: str | None = None
        """Why the last try gave no model."""

    @property
    def is_busy(self) -> bool:
        return bool(self._task and not self._task.done())

    def start(self) -> None:
        if not self.is_busy:
            self.refusal, self._task = None, asyncio.create_task(self._try())

    async def stop(self, *_: object) -> None:
        if self._task:
            self._task.cancel()
            await asyncio.wait([self._task])

    def newest(self, history: History) -> Manifest | None:
        """The last version that was learnt."""
        for name in reversed(history.versions):
            with suppress(CccError):
                if (manifest := read_manifest(self.registry.bundle(name))).learnt:
                    return manifest
        return None

    async def _try(self) -> None:
        try:
            self.registry.folder.mkdir(parents=True, exist_ok=True)
            with TemporaryDirectory(dir=self.registry.folder, prefix=".") as folder:
                await self._learn(out := Path(folder) / "bundle")
                name = await asyncio.to_thread(lambda: self.registry.add(Bundle.read(out)))
            log.info("learnt %s", name)
        except (CccError, OSError) as error:
            self.refusal = str(error)

    async def _learn(self, out: Path) -> None:
        """The posts go through a pipe, so no copy of them can outlive a delete."""
        write_csv(verdicts := io.StringIO(), exports.judged_posts(self._db))
        # The forum's format and markup do not apply to the export.
        variables = {k: v for k, v in os.environ.items() if k in _PASSED_ON or k[:4] != "CCC_"}
        if live := self.registry.read().plan.live:
            variables["CCC_MODEL"] = str(self.registry.bundle(live).absolute())
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-m", "ccc_stream", "learn", "-", "--out", out, "--threads", "1"),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.DEVNULL,
            stderr=asyncio.subprocess.PIPE,
            env=variables,
        )
        try:
            _, said = await process.communicate(verdicts.getvalue().encode())
        finally:
            if process.returncode is None:
                process.kill()
                await process.wait()
        if process.returncode:
            lines = said.decode(errors="replace").splitlines()
            cause = lines[-1] if lines else f"`ccc learn` ended with status {process.returncode}"
            raise CccError(cause.removeprefix("ccc: "))
