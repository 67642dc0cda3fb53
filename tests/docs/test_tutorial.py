"""The commands of the tutorial and of the page on learning run as they are printed."""

import os
import re
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from ccc_core.rollout.registry import Registry
from ccc_stream.embedded import free_port
from tests.support import ROOT, environment
from tests.support.past import STRICT, forum, save

COMMAND = re.compile(r"^\$ (.*<<'END'\n(?s:.*?)\nEND|.*)\n", re.MULTILINE)
PATH = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"


def test_the_tutorial_runs_as_printed(tmp_path):
    page = (ROOT / "docs/tutorial.md").read_text().replace("19092", str(free_port()))
    session = "".join(re.findall(r"```console\n(.*?)```", page, re.DOTALL))
    with subprocess.Popen(
        ["bash", "-ec", "\n".join(COMMAND.findall(session))],
        cwd=tmp_path,
        env=environment() | {"PATH": PATH},
        stdout=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as shell:
        try:
            printed, _ = shell.communicate(timeout=280)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(shell.pid, signal.SIGKILL)
    assert (shell.returncode, printed) == (0, COMMAND.sub("", session))


def test_the_page_on_learning_leads_from_an_export_to_a_promoted_model(tmp_path):
    page, events = (ROOT / "docs/moderation/learning.md").read_text(), forum(STRICT, each=80)
    save(tmp_path / "export.jsonl", events[:240])
    save(tmp_path / "next-week.jsonl", events[230:])
    script = "".join(re.findall(r"```sh\n(.*?)```", page, re.DOTALL))
    subprocess.run(
        ["bash", "-ec", script], cwd=tmp_path, env=environment() | {"PATH": PATH}, check=True
    )
    assert "For about 5 flags a day" in (tmp_path / "report.html").read_text()
    live = Registry(tmp_path / "registry").read().plan.live
    assert f"{live} learnt from 10 of these posts" in (tmp_path / "ours.html").read_text()
