"""`ccc console` as a process, on a broker."""

import re
import shutil
import signal
import subprocess

import psutil

from ccc_core.records.verdicts import Verdict
from ccc_stream.console.store import verdicts
from ccc_stream.console.store.file import open_database
from ccc_stream.embedded import free_port
from tests.stream.console.outage import start_in_an_outage
from tests.stream.console.records import decision, withdrawal
from tests.stream.console.running import depth, published, send, start
from tests.stream.console.test_safety import PASSWORD, login
from tests.support import CCC, environment, eventually
from tests.support.brokers import intermittent_embedded, process


def test_kills_lose_and_double_nothing_and_a_lost_file_is_rebuilt(forum, visit):
    same = {"state_dir": forum.folder / "console", "http_port": free_port()}
    file = same["state_dir"] / f"{forum.names.prefix}.console.sqlite3"
    decisions = [decision(f"c{n}", toxicity=1 - n / 3000) for n in range(3000)]
    send(forum, *decisions, *decisions[:100], withdrawal("c2999"))
    console = start(forum, **same)
    eventually(lambda: depth(console), pause=0.01)
    console.kill()

    console = start(forum, **same)
    eventually(lambda: depth(console) == 2999)
    moderator = visit(console.port).open()
    in_hand = moderator.press("2", *"th" * 5).item
    console.kill()

    # The state that a kill leaves between the broker's answer and our note of it, and just before.
    with open_database(file) as db, db:
        subject = {"decision_id", "comment_id", "thread_id", "route", "model"}
        sent, unsent = (
            Verdict(**each.model_dump(include=subject), verdict="toxic") for each in decisions[6:8]
        )
        verdicts.give(db, sent)
        verdicts.give(db, unsent)
    forum.publish([sent.model_dump_json()], topic=forum.names.topic("verdicts"))

    console = start(forum, **same)
    assert moderator.open("/review").page.item == in_hand == decisions[5].decision_id
    moderator.press("t", "h")
    expected = [each.decision_id for each in decisions[:8]]
    eventually(lambda: {verdict.decision_id for verdict in published(forum)} == set(expected))
    ratings = moderator.export()
    assert (depth(console), len(ratings), console.stop()) == (2991, 6, 0)
    assert sorted(verdict.decision_id for verdict in published(forum)) == sorted(expected)

    shutil.rmtree(same["state_dir"])
    console = start(forum, **same)
    eventually(lambda: depth(console) == 2991 and len(moderator.export()) == 6)
    assert moderator.export() == ratings
    assert "words of" not in "".join(service.log for service in forum.services)


def test_moderators_work_through_an_outage_and_onto_a_new_broker(tmp_path, visit):
    start_in_an_outage(intermittent_embedded(), tmp_path, visit)


def test_the_demo_opens_the_console_and_leaves_no_process_behind(visit):
    command = [*CCC, "demo", "--console", "--review-budget", "1"]
    with process(
        command, env=environment(console_password=PASSWORD), stdout=subprocess.PIPE, text=True
    ) as demo:
        try:
            port = next(m[1] for line in demo.stdout if (m := re.search(r"http:.*:(\d+)", line)))
            children = psutil.Process(demo.pid).children()
            assert visit(port).request("/").status == 401
            moderator = visit(port, login("night shift"))
            eventually(lambda: "Drown every last one" in moderator.open().page.text)
        finally:
            demo.send_signal(signal.SIGINT)
            demo.communicate(timeout=60)
    assert len(children) == 4 and not any(child.is_running() for child in children)
