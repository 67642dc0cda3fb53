"""The console's outages on a broker that comes back with its data."""

from contextlib import closing

import pytest

from tests.stream.console.conftest import runner, visit  # noqa: F401
from tests.stream.console.outage import start_in_an_outage
from tests.stream.console.records import decision
from tests.stream.console.running import depth, published, send, start
from tests.support import eventually
from tests.support.brokers import intermittent_kafka
from tests.support.forum import Forum


@pytest.fixture(scope="module")
def kafka():
    with intermittent_kafka() as broker:
        yield broker


def test_a_console_starts_in_an_outage(kafka, tmp_path, visit):  # noqa: F811
    start_in_an_outage(kafka, tmp_path, visit)


def test_a_console_that_runs_through_an_outage_loses_and_doubles_nothing(kafka, tmp_path, visit):  # noqa: F811
    with closing(Forum(kafka.address, tmp_path)) as forum:
        with kafka.up():
            console = start(forum)
            send(forum, *(decision(f"c{n}", toxicity=0.9 - n / 100) for n in range(5)))
            eventually(lambda: depth(console) == 5)
            moderator = visit(console.port).open()
            moderator.press("r", "t")
            eventually(lambda: published(forum))
        # The first of these is given before the console has noticed.
        moderator.press("h")
        eventually(lambda: "until it is back" in moderator.open("/review").page.text)
        moderator.press("t", "u", "h")

        with kafka.up():
            eventually(lambda: "until it is back" not in moderator.open().page.text)
            send(forum, decision("later"))
            eventually(lambda: depth(console) == 3 and len(published(forum)) >= 5)
            rebuilt = start(forum)
            export, copy = moderator.open("/verdicts.csv").page.source, visit(rebuilt.port)
            eventually(lambda: copy.open("/verdicts.csv").page.source == export)
            eventually(lambda: depth(rebuilt) == 3)
            assert console.stop() == 0
            by_post = sorted(published(forum), key=lambda verdict: verdict.comment_id)
            assert [(verdict.comment_id, verdict.verdict) for verdict in by_post] == [
                ("c0", "toxic"),
                ("c1", "harmless"),
                ("c2", "toxic"),
                ("c2", "retracted"),
                ("c2", "harmless"),
            ]
