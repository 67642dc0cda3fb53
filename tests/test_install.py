"""The product as users install it: outside the checkout, with no torch, and then no network."""

import json
import subprocess
import sys

import pytest

from tests.support import ROOT, environment, one_line_error
from tests.support.events import RUDE, comment

pytestmark = [pytest.mark.install, pytest.mark.timeout(1500)]

# Refuses every name and address but loopback, in each Python process of the environment.
OFFLINE = """
import sys

def refuse(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo") and "127.0.0.1" not in repr(arguments):
        raise PermissionError(f"{event} {arguments}")

sys.addaudithook(refuse)
"""


class Environment:
    def __init__(self, folder):
        self.folder = folder
        subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
        (self.packages,) = folder.glob("lib/python*/site-packages")

    def install(self, *requirements):
        pip = [sys.executable, "-m", "pip", "--python", self.folder / "bin" / "python"]
        options = ["--quiet", "--no-compile", "--constraint", ROOT / "constraints.txt"]
        (self.packages / "sitecustomize.py").unlink(missing_ok=True)
        subprocess.run([*pip, "install", *options, *requirements], check=True)
        (self.packages / "sitecustomize.py").write_text(OFFLINE)

    def run(self, command, *arguments, stdin=None):
        options = {"cwd": self.folder, "env": environment(), "capture_output": True, "text": True}
        return subprocess.run([self.folder / "bin" / command, *arguments], input=stdin, **options)

    def assert_routes(self):
        done = self.run("ccc", "route", "-", stdin=json.dumps(comment("a", text=RUDE)))
        assert json.loads(done.stdout)["route"] == "review_post", done.stderr
        assert not list(self.packages.glob("torch*"))


def test_from_a_wheel_and_from_git(tmp_path):
    build = [sys.executable, "-m", "build", "--wheel", "--outdir", tmp_path, ROOT]
    subprocess.run(build, check=True, capture_output=True)
    (wheel,) = tmp_path.glob("*.whl")
    assert wheel.stat().st_size < 30e6

    installed = Environment(tmp_path / "venv")
    installed.install(wheel)
    installed.assert_routes()
    assert "[demo]" in one_line_error(installed.run("ccc", "demo"))
    assert "[console]" in one_line_error(installed.run("ccc", "console"))
    assert "[export]" in one_line_error(installed.run("ccc-model", "train", "data.csv"))

    installed.install(f"{wheel}[demo]")
    assert "0 dead letters" in installed.run("ccc", "demo").stdout

    installed.install("--force-reinstall", "--no-deps", f"git+{ROOT.as_uri()}")
    installed.assert_routes()
    assert "0 dead letters" in installed.run("ccc", "demo").stdout
