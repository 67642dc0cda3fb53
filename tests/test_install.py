"""The product as users install it: by plain pip, outside the checkout, and then with no network.

Two environments cover both sources and both ends of every range: the wheel gets the lowest
versions that pyproject.toml allows, and the git URL gets whatever pip picks today.
"""

import json
import subprocess
import sys
import tomllib

import pytest
from packaging.requirements import Requirement

from ccc_stream.up.java import kafka_jars
from tests.stream.console.conftest import runner, visit  # noqa: F401
from tests.support import DATA, ROOT, environment, eventually, one_line_error
from tests.support.events import CALM, RUDE, chains, comment
from tests.support.past import STRICT, forum, save
from tests.support.sites import SECRET, WebhookSite, serving
from tests.support.up import Up

pytestmark = [pytest.mark.install, pytest.mark.timeout(1500)]

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]

# Refuses every name and address but loopback, in each Python process of the environment.
OFFLINE = """
import sys

def refuse(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo") and "127.0.0.1" not in repr(arguments):
        raise PermissionError(f"{event} {arguments}")

sys.addaudithook(refuse)
"""

LINKS = """
from types import SimpleNamespace
from ccc_stream.console.web.wording import forum_link

for url in ("javascript:alert(1)", "https://forum.example/t/1"):
    print(forum_link(SimpleNamespace(metadata={"url": url})))
"""


def lowest(requirements):
    for requirement in map(Requirement, requirements):
        if requirement.marker and not requirement.marker.evaluate():
            continue
        (floor,) = (each.version for each in requirement.specifier if each.operator in (">=", "=="))
        yield f"{requirement.name}=={floor}"


class Environment:
    def __init__(self, folder):
        self.folder = folder
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        (self.packages,) = folder.glob("lib/python*/site-packages")

    def install(self, *requirements):
        (self.packages / "sitecustomize.py").unlink(missing_ok=True)
        self.output("pip", "install", "--no-compile", *requirements)  # That only saves time.
        (self.packages / "sitecustomize.py").write_text(OFFLINE)

    def run(self, command, *arguments, stdin=None):
        variables = environment()
        for leak in ("PYTHONPATH", "PIP_CONSTRAINT"):
            variables.pop(leak, None)
        options = {"cwd": self.folder, "env": variables, "capture_output": True, "text": True}
        return subprocess.run([self.folder / "bin" / command, *arguments], input=stdin, **options)

    def output(self, *command, stdin=None):
        done = self.run(*command, stdin=stdin)
        assert done.returncode == 0, done.stderr
        return done.stdout


@pytest.fixture
def events(tmp_path):
    """Real threads if they lie beside the checkout, and otherwise generated ones."""
    if (real := DATA / "wiki_threads.jsonl").exists():
        return real
    generated = tmp_path / "events.jsonl"
    generated.write_text("".join(json.dumps(each) + "\n" for each in chains(threads=50, depth=4)))
    return generated


def assert_does_its_job(installed, events):
    assert not list(installed.packages.glob("torch*"))
    assert "--review-budget" in installed.output("ccc", "worker", "--help")

    routed = installed.run("ccc", "route", events)
    assert routed.returncode == 0
    # Real threads hold a few posts in other languages, which are counted there.
    assert all("not_understood" in json.loads(line) for line in routed.stderr.splitlines())
    decided = {json.loads(line)["comment_id"] for line in routed.stdout.splitlines()}
    assert decided == {json.loads(line)["id"] for line in events.read_bytes().splitlines()}

    # The insult lies wholly beyond the model's first window.
    long = comment("long", text=f"{CALM} " * 21 + f"{RUDE} " * 20)
    decision = json.loads(installed.output("ccc", "route", "-", stdin=json.dumps(long)))
    assert decision["route"] == "review_post" and decision["reason"] != "too_long"

    assert installed.output("python", "-c", LINKS).split() == ["None", "https://forum.example/t/1"]
    assert "0 dead letters" in installed.output("ccc", "demo")

    export = save(installed.folder / "export.jsonl", forum(STRICT))
    assert "Wrote learnt-" in installed.output("ccc", "learn", export)
    assert "Wrote report.html" in installed.output("ccc", "backtest", export)


def assert_takes_a_post_to_an_action(installed, visit):  # noqa: F811
    kafka_jars()  # The installation has no network.
    command = [installed.folder / "bin/ccc"]
    with (
        serving(WebhookSite()) as site,
        Up(installed.folder, command, action_url=site.url, action_secret=SECRET) as up,
    ):
        assert up.start().ready().post(comment("rude", text=RUDE))
        moderator = visit(up.ports["console"])
        eventually(lambda: RUDE in moderator.open("/").page.text)
        moderator.press("r", "t")
        eventually(lambda: site.told() == [("hide", "rude")])
        assert up.stop() == 0 and '"level":"error"' not in up.log


@pytest.mark.skipif(
    PROJECT["requires-python"] != ">={}.{}".format(*sys.version_info),
    reason="the lowest versions have wheels only for the lowest Python",
)
def test_the_wheel_with_the_lowest_dependencies(tmp_path, events, visit):  # noqa: F811
    build = [sys.executable, "-m", "build", "--wheel", "--outdir", tmp_path, ROOT]
    subprocess.run(build, check=True, capture_output=True)
    (wheel,) = tmp_path.glob("*.whl")
    assert wheel.stat().st_size < 30e6

    installed = Environment(tmp_path / "venv")
    installed.install(wheel, *lowest(PROJECT["dependencies"]))
    assert "[demo]" in one_line_error(installed.run("ccc", "demo"))
    assert "[export]" in one_line_error(installed.run("ccc-model", "train", "data.csv"))
    assert_takes_a_post_to_an_action(installed, visit)

    extras = PROJECT["optional-dependencies"]
    installed.install(f"{wheel}[demo]", *lowest(extras["demo"]))
    assert_does_its_job(installed, events)


def test_the_git_url_with_the_newest_dependencies(tmp_path, events):
    installed = Environment(tmp_path / "venv")
    # The pip that comes with Python 3.11 takes no such URL without a host.
    installed.install(f"ccc-router[demo] @ git+file://localhost{ROOT}")
    assert_does_its_job(installed, events)

    insult = json.dumps(comment("es", text="Eres un imbécil y todos aquí lo saben."))
    assert not json.loads(installed.output("ccc", "route", "-", stdin=insult))["understood"]
    installed.install(ROOT / "multilingual")
    decision = json.loads(installed.output("ccc", "route", "-", stdin=insult))
    assert (decision["route"], decision["language"]) == ("review_post", "es")
