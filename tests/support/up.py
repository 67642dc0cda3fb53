"""`ccc up` as a process, with a forum that signs its posts."""

import hmac
import json
import os
import signal
import subprocess
import urllib.request
from contextlib import suppress

import psutil

from ccc_stream.embedded import free_port
from tests.support import CCC, environment, eventually

PORTS = "console", "ingest", "serve", "kafka"


class Up:
    """It runs in `folder`, with the settings in a file there."""

    def __init__(self, folder, command=CCC, **settings):
        self.folder, self._command, self.process = folder, command, None
        self.ports = {name: free_port() for name in PORTS}
        given = {f"{name}_port": port for name, port in self.ports.items()}
        given |= {"multilingual_model": "none"} | settings
        lines = (f"CCC_{name.upper()}={value}\n" for name, value in given.items())
        (folder / "ccc.env").write_text("".join(lines))
        self._log = folder / "up.log"

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill_all()
        print(self.log[-6000:])

    @property
    def log(self):
        return self._log.read_text()

    def start(self):
        with self._log.open("w") as log:
            command, options = [*self._command, "up", "ccc.env"], {"stdout": log, "stderr": log}
            self.process = subprocess.Popen(command, cwd=self.folder, env=environment(), **options)
        return self

    def ready(self):
        def is_up():
            assert self.process.poll() is None, self.log
            return "ccc-router is up" in self.log

        eventually(is_up, 240)
        return self

    def parts(self):
        children = psutil.Process(self.process.pid).children()
        with suppress(psutil.Error, IndexError):
            return {"kafka" if c.name() == "java" else c.cmdline()[-1]: c for c in children}
        return {}

    def kill_all(self):
        if self.process and self.process.poll() is None:
            for pid in (self.process.pid, *(each.pid for each in self.parts().values())):
                with suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
            self.process.wait()

    def stop(self):
        self.process.terminate()
        return self.process.wait(120)

    def post(self, event, secret=None):
        """Whether it was acknowledged."""
        secret = secret or (self.folder / "ccc-state/secrets/webhook_secret").read_text().strip()
        body = json.dumps(event).encode()
        signature = f"sha256={hmac.digest(secret.encode(), body, 'sha256').hex()}"
        url, headers = f"http://127.0.0.1:{self.ports['ingest']}", {"X-CCC-Signature": signature}
        try:
            with urllib.request.urlopen(urllib.request.Request(url, body, headers), timeout=20):
                return True
        except OSError:
            return False


def are_gone(processes):
    def is_gone(each):
        try:
            return each.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    return all(map(is_gone, processes))
