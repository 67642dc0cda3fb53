import ast
import asyncio
import json
import re
import sys
from functools import reduce

from aiohttp import web

from ccc_core import Policy, Router, read_record
from ccc_stream.embedded import free_port
from ccc_stream.kafka.provision import provision
from ccc_stream.kafka.topics import Topic
from ccc_stream.server import listening
from ccc_stream.settings import InputSettings, TopicSettings
from tests.support import ROOT, eventually
from tests.support.scorers import KeywordScorer
from tests.support.sources import samples

EXAMPLES = ROOT / "examples"


def test_the_debezium_settings_read_the_example_table(monkeypatch):
    folder = EXAMPLES / "debezium"
    variables = dict(line.split("=", 1) for line in (folder / "ccc.env").read_text().splitlines())
    config = json.loads((folder / "connector.json").read_text())["config"]
    assert (
        variables["CCC_INPUT_TOPIC"] == f"{config['topic.prefix']}.{config['table.include.list']}"
    )
    for name, value in variables.items():
        monkeypatch.setenv(name, value)

    columns = re.findall(r"^    (\w+)", (folder / "table.sql").read_text(), re.M)
    root = dict(zip(columns, [1, 7, None, 5, "A *plan*", 0, 1796119260000000, None], strict=True))
    reply = root | {"id": 2, "reply_to": 1, "user_id": 6, "markdown": "**No**"}
    hidden = reply | {"deleted_at": 1796119800000000}
    changes = [
        {"op": "r", "after": root},
        {"op": "c", "after": reply},
        {"op": "u", "before": root, "after": root | {"likes": 1}},
        {"op": "u", "before": reply, "after": hidden},
        {"op": "u", "before": hidden, "after": reply},
    ]
    router, read = Router(KeywordScorer(), Policy(review_budget=1)), InputSettings().reader()
    assert router.route(changes[:-1], read) == {}
    (decision,) = router.route(changes, read).values()
    assert (decision.text, decision.context.ancestors[0].text) == ("No", "A plan")
    assert decision.metadata["author"] == "6"


def test_the_bridge_gives_osprey_actions_that_hold_what_the_rules_read(forum):
    topic = "osprey.actions_input"
    asyncio.run(provision(TopicSettings(**forum.settings), [Topic(topic, 1)]))
    stored = (ROOT / "tests" / "fixtures" / "version_1" / "decision.jsonl").read_text().splitlines()
    line = next(line for line in stored if read_record(line).route == "review_thread")
    record = json.loads(line)
    record["scores"]["abuse"] = 0.9
    forum.publish([record], key="comment_id", topic=forum.names.topic("review_thread"))
    script = EXAMPLES / "osprey" / "bridge.py"
    bridge = forum.start([sys.executable, script, forum.settings["broker"], forum.names.prefix])

    action = json.loads(eventually(lambda: bridge.assert_alive() or forum.read(topic))[-1].value())
    assert action["send_time"] == record["decided_at"]
    assert action["data"]["action_name"] == "ccc_review_thread"
    assert 0 < action["data"]["action_id"] < 2**63
    rules = ast.walk(ast.parse((EXAMPLES / "osprey" / "ccc.sml").read_text()))
    paths = [node.value.value for node in rules if getattr(node, "arg", None) == "path"]
    assert len(paths) == 5
    assert all(reduce(dict.get, path.split(".")[1:], action["data"]["data"]) for path in paths)


def test_the_jetstream_bridge_resumes_a_little_before_the_last_post_that_kafka_has(forum, tmp_path):
    frame, cursors = samples("bluesky")[1], []

    async def jetstream(request):
        cursors.append(request.query.get("cursor"))
        await (socket := web.WebSocketResponse(protocols=["xrpc.v1.json"])).prepare(request)
        await socket.send_json(frame)
        await socket.close()
        return socket

    async def run_twice():
        (app := web.Application()).router.add_get("/", jetstream)
        async with listening(app, "127.0.0.1", free_port()) as url:
            where = forum.settings["broker"], forum.settings["input_topic"]
            command = sys.executable, EXAMPLES / "jetstream.py", url, *where
            for _ in range(2):
                await (await asyncio.create_subprocess_exec(*command, cwd=tmp_path)).wait()

    asyncio.run(run_twice())
    assert cursors == [None, "1796119255000000"]
    assert [json.loads(m.value()) for m in forum.read(forum.settings["input_topic"])] == [frame] * 2
