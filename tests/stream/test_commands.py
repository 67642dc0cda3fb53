"""`ccc` as a user runs it."""

import csv
import io
import json
import random
import re
import shutil
import signal
import subprocess

import psutil
import pytest

from ccc_core import Router, read_record, standing_decisions
from ccc_core.model import DEFAULT_BUNDLE, MIN_CALIBRATION_REPLIES
from ccc_stream.cores import available_cores
from ccc_stream.demo import SAMPLE_THREADS
from ccc_stream.embedded import free_port
from tests.support import CCC, ccc, environment, eventually, one_line_error
from tests.support.brokers import is_listening, process
from tests.support.events import CALM, RUDE, comment, delete

HOSTILE = "\x1b[2J\x9b31m [bold]you idiot[/bold]\u202e"


def as_lines(*events):
    return "".join(json.dumps(event) + "\n" for event in events)


def is_inert(output):
    return not set(output) & set("\x1b\x9b\u202e")


def test_route_prints_decisions_and_dead_letters_apart():
    events = as_lines(comment("a"), comment("b", text=RUDE + HOSTILE), {"id": 3}, delete("a"))
    done = ccc("route", "-", stdin=events)
    records = [json.loads(line) for line in done.stdout.splitlines()]
    assert [(r["comment_id"], r["route"], r["revision"]) for r in records] == [
        ("a", "allow", 1),
        ("b", "review_post", 2),
        ("a", "withdrawn", 4),
    ]
    assert records[1]["text"] == RUDE + HOSTILE and is_inert(done.stdout)
    assert json.loads(done.stderr)["offset"] == 3


def test_route_answers_each_line_before_the_next_is_written():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with process([*CCC, "route", "-"], env=environment(), **pipes) as child:
        for name in "ab":
            print(json.dumps(comment(name)), file=child.stdin, flush=True)
            assert json.loads(child.stdout.readline())["comment_id"] == name


def test_a_threshold_s_flag_decides_which_score_routes():
    def route(*flags):
        done = ccc("route", "-", *flags, stdin=as_lines(comment("a", text=RUDE)))
        return json.loads(done.stdout)["route"]

    assert route("--toxicity-threshold", 1) == "allow"
    assert route("--toxicity-threshold", 1, "--abuse-threshold", 0.5) == "review_post"


def test_a_flag_beats_its_variable():
    done = ccc(
        "route", "-", "--review-budget", 1, stdin=as_lines(comment("b", "a")), review_budget=0
    )
    assert json.loads(done.stdout)["route"] == "review_thread"


@pytest.mark.parametrize(
    ("arguments", "settings", "cause"),
    [
        (["route", "absent.jsonl"], {}, "cannot read absent.jsonl"),
        (["route", "-"], {"review_budget": "10%"}, "CCC_REVIEW_BUDGET (--review-budget) should be"),
        (["worker"], {"broker": "kafka://host"}, "CCC_BROKER (--broker) should be host:port"),
        (["worker"], {"sasl_password": "secret"}, "SASL needs all of"),
        (["worker"], {"broker": "closed"}, "cannot reach a broker at 127.0.0.1"),
        (["tail"], {"broker": "closed"}, "Unable connect to"),
    ],
)
def test_a_mistake_gives_one_clear_line(arguments, settings, cause):
    settings = {k: f"127.0.0.1:{free_port()}" if v == "closed" else v for k, v in settings.items()}
    assert cause in one_line_error(ccc(*arguments, stdin="", check=False, **settings))


def test_a_damaged_bundle_gives_one_clear_line(tmp_path):
    shutil.copytree(DEFAULT_BUNDLE, tmp_path, dirs_exist_ok=True)
    with (tmp_path / "model.onnx").open("ab") as model:
        model.write(b"\0")
    assert "model.onnx" in one_line_error(ccc("route", "-", model=tmp_path, stdin="", check=False))


def test_broker_publish_worker_and_tail(tmp_path):
    port = free_port()
    settings = {"broker": f"127.0.0.1:{port}", "state_dir": tmp_path}
    events = as_lines(comment("a"), comment("b", text=RUDE + HOSTILE), delete("a"))
    with process([*CCC, "broker", "--port", str(port)]) as broker:
        eventually(lambda: is_listening(port))
        assert {c.laddr.ip for c in psutil.Process(broker.pid).net_connections()} == {"127.0.0.1"}
        assert "cannot listen" in one_line_error(ccc("broker", "--port", port, check=False))
        assert "Published 3" in ccc("publish", "-", stdin=events, **settings).stdout

        def all_routed():
            shown = ccc("tail", "--json", "--no-follow", check=False, **settings).stdout
            last = {r["comment_id"]: r["route"] for r in map(json.loads, shown.splitlines())}
            return last == {"a": "withdrawn", "b": "review_post"}

        with process([*CCC, "worker"], env=environment(**settings)) as worker:
            eventually(all_routed, pause=1)
            assert psutil.CONN_LISTEN not in {
                c.status for c in psutil.Process(worker.pid).net_connections()
            }
        shown = ccc("tail", "--no-follow", **settings).stdout
    assert shown.count("The comment was deleted") == 1
    assert re.search(r"abuse [01]\.\d\d, δ .*Looks abusive", shown) and is_inert(shown)


def test_the_demo_routes_a_file_and_counts(tmp_path):
    (file := tmp_path / "events.jsonl").write_text(
        SAMPLE_THREADS.read_text() + as_lines(comment("x", text=HOSTILE), {"id": "bare"})
    )
    records = map(read_record, ccc("route", file).stdout.splitlines())
    routes = [each.route for each in standing_decisions(records).values()]
    shown = ccc("demo", file, broker="127.0.0.1:1", sasl_username="ignored").stdout
    counts = ", ".join(f"{routes.count(r)} {r}" for r in ("review_thread", "review_post", "allow"))
    assert shown.splitlines()[-1] == f"{len(routes)} comments: {counts}; 1 dead letters."
    assert "[bold]" in shown and is_inert(shown)


def test_the_sample_threads_have_a_pile_on_and_replies_that_their_parents_condemn_and_excuse():
    decided = Router().route(map(json.loads, SAMPLE_THREADS.read_text().splitlines()))
    assert decided["n2"].reason == "may_be_harmful_in_context"
    assert decided["g4"].reason == "may_be_harmless_in_context"
    assert [id for id, each in decided.items() if each.reason == "pile_on"] == ["p2", "p3", "p4"]


def test_the_demo_shows_a_verdict_and_its_undo_reach_the_forum():
    assert re.findall(r"the forum is told: (\w+) n2", ccc("demo").stdout) == ["hide", "restore"]


@pytest.mark.parametrize("signum", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_demo_leaves_no_process_behind(signum):
    with process([*CCC, "demo"], env=environment(), stderr=subprocess.PIPE) as demo:
        eventually(lambda: len(psutil.Process(demo.pid).children()) == 2, pause=0.02)
        children = psutil.Process(demo.pid).children()
        demo.send_signal(signum)
        assert b"Traceback" not in demo.communicate(timeout=60)[1]
        assert demo.returncode == 130
    assert not any(child.is_running() for child in children)


def test_calibration_makes_the_budget_hold_on_other_traffic(tmp_path):
    words, chance = f"{CALM} {RUDE}".split(), random.Random(1)

    def traffic(count):
        texts = (" ".join(chance.sample(words, 6)) for _ in range(count))
        return as_lines(*(comment(n, "parent", text=text) for n, text in enumerate(texts)))

    out = tmp_path / "model"
    refusal = ccc("calibrate", "-", "--out", out, stdin=traffic(20), check=False)
    assert "20" in one_line_error(refusal) and not out.exists()

    ccc("calibrate", "-", "--out", out, stdin=traffic(max(1000, MIN_CALIBRATION_REPLIES)))
    routed = ccc("route", "-", stdin=traffic(1000), model=out, review_budget=0.1).stdout
    assert 70 <= routed.count('"route":"review_thread"') <= 130


def test_mining_gives_the_likeliest_replies_with_their_parents():
    events = as_lines(
        comment("early", "p", text="=cmd() " + RUDE),
        comment("p", text="@parent"),
        *(comment(number, "p") for number in range(5)),
        comment("gone", "p", text=RUDE),
        delete("gone"),
        comment("orphan", "unknown", text=RUDE),
    )
    rows = list(csv.DictReader(io.StringIO(ccc("mine", "-", "--top", 2, stdin=events).stdout)))
    assert [row["id"] for row in rows] == ["early", "0"]
    assert (rows[0]["text"], rows[0]["parent"]) == ("'=cmd() " + RUDE, "'@parent")


def test_mine_gives_the_words_that_are_scored_and_no_terminal_escapes():
    events = [
        comment("p", text="<blockquote>older</blockquote>the \x9b2J parent", markup="html"),
        comment("r\x1b[2J", "p", text=f"> {RUDE}\n\n*No* \x1b]0;title\x07", markup="markdown"),
    ]
    printed = ccc("mine", "-", stdin="\n".join(map(json.dumps, events))).stdout
    (row,) = csv.DictReader(io.StringIO(printed))
    assert (row["id"], row["text"], row["parent"]) == ("r�[2J", "No �]0;title�", "the �2J parent")
    assert float(row["toxicity"]) < 0.5 and float(row["abuse_score"]) < 0.5


@pytest.mark.parametrize("quota", ["100000 100000", "50000 100000", "199999 100000"])
def test_a_container_quota_caps_the_cores(tmp_path, quota):
    (tmp_path / "cpu.max").write_text(quota + "\n")
    assert available_cores(tmp_path / "cpu.max") == 1
