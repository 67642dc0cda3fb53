"""Follows the Dockerfile with no container engine: its paths move into a temporary folder."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import ROOT, environment
from tests.support.events import comment


def instructions(root):
    text = (ROOT / "deploy" / "Dockerfile").read_text()
    for path in ("/opt/", "/var/lib/"):
        text = text.replace(path, f"{root}{path}")
    text = text.replace("-o 10001 -g 10001", f"-o {os.getuid()} -g {os.getgid()}")
    return [line.split(" ", 1) for line in text.splitlines() if line and line[0] != "#"]


def build(root):
    """Runs each WORKDIR, COPY and RUN. Returns the variables, and the other instructions."""
    allowed = (ROOT / ".dockerignore").read_text().split()
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    variables, others, folder = {}, {}, None
    for keyword, rest in instructions(root):
        if keyword == "WORKDIR":
            (folder := Path(rest)).mkdir(parents=True)
        elif keyword == "COPY" and not rest.startswith("--from"):
            *sources, target = rest.split()
            for source in sources:
                assert f"!{source}" in allowed
                copy = shutil.copytree if (ROOT / source).is_dir() else shutil.copy
                copy(ROOT / source, folder / target)
        elif keyword == "RUN":
            # Not compiling only saves time.
            faster = environment() | {"PATH": path, "PIP_COMPILE": "0"}
            subprocess.run(rest, shell=True, check=True, cwd=folder, env=faster)
        elif keyword == "ENV":
            variables |= dict(pair.split("=", 1) for pair in rest.split())
        else:
            others[keyword] = rest
    shutil.rmtree(folder)  # The last stage does not have it.
    return variables, others


@pytest.mark.install
@pytest.mark.timeout(1500)
def test_its_commands_install_and_start_a_worker(forum, tmp_path):
    variables, image = build(tmp_path)
    assert image["USER"].split(":")[0] not in ("0", "root")
    assert not list(tmp_path.glob("opt/ccc/lib/*/site-packages/torch*"))

    with_path = ["env", "-C", tmp_path, "PATH=" + variables.pop("PATH").removesuffix(":$PATH")]
    settings = {name.removeprefix("CCC_").lower(): value for name, value in variables.items()}
    assert settings.pop("http_port") == image["EXPOSE"]
    command = [*with_path, *json.loads(image["ENTRYPOINT"]), *json.loads(image["CMD"])]
    worker = forum.start(command, **settings | {"http_host": "127.0.0.1"}).ready()
    forum.publish([comment("a"), comment("b", "a")])
    forum.settle()

    assert forum.standing()["b"].context.status == "found"
    check = [*with_path, *json.loads(image["HEALTHCHECK"].partition("CMD")[2])]
    subprocess.run(check, check=True, env=environment(http_port=worker.port))
    assert worker.stop() == 0
