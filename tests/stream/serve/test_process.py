"""What only a real process shows: its log, its metrics, rollouts and signals."""

import json
import re
import socket
from contextlib import closing
from http.client import HTTPConnection

from ccc_core.model.bundle import Bundle
from ccc_core.rollout.registry import Registry
from tests.stream.serve.servers import ANALYZE, KEYS, Api, analysis, serve_process
from tests.support import ROOT, eventually
from tests.support.bundles import eager_bundle
from tests.support.events import CALM, RUDE, comment


def test_no_text_and_no_key_reaches_the_log_or_the_metrics(server, real):
    secret = "marzipan"
    real.analyze(secret, secret)
    real.moderate(secret, parent_text=secret), real.moderate([{secret: secret}])
    real.check([comment("a", text=secret), comment("b", created_at=secret)])
    real.send(f"{ANALYZE}?key={KEYS[0]}", secret.encode(), {"Content-Encoding": "gzip"})
    with socket.create_connection(("127.0.0.1", real.port)) as client:
        client.sendall(f"POST {ANALYZE}?key={KEYS[0]} {secret}\r\n\r\n".encode())
        assert b" 400 " in client.recv(100)
    real.analyze(secret)

    shown = server.log + server.get("/metrics")[1]
    assert "checking posts on" in shown
    assert secret not in shown
    assert KEYS[0] not in shown


def test_metrics_count_requests_and_are_documented(server, real):
    def counts():
        return [
            server.metric("ccc_serve_requests_total", method="analyze", code="200"),
            server.metric("ccc_serve_requests_total", method="analyze", code="400"),
            server.metric("ccc_serve_seconds_count", method="check"),
            server.metric("ccc_serve_requests_total", method="moderations", code="200"),
            server.metric("ccc_serve_decisions_total", route="review_post"),
            server.metric("ccc_serve_decisions_total", route="allow"),
        ]

    before = counts()
    real.analyze(CALM), real.analyze(""), real.check(comment("a")), real.moderate(RUDE)
    assert counts() == [count + 1 for count in before]
    offered = set(re.findall(r"^# TYPE (ccc_\w+)", server.get("/metrics")[1], re.MULTILINE))
    documented = set(re.findall(r"`(ccc_\w+)", (ROOT / "docs/ops/monitoring.md").read_text()))
    assert {name for name in offered if not name.endswith("_created")} <= documented


def test_a_rollout_takes_hold_and_sigterm_drains(tmp_path):
    registry = Registry(tmp_path / "registry")
    eager = registry.add(Bundle.read(eager_bundle(tmp_path / "eager")))
    with serve_process(tmp_path, registry=registry.folder) as server:
        api = Api(server.port)
        assert api.check(comment("a")).body["model"] != eager
        registry.change("promote", lambda history: (eager, history.plan.promoting(eager)))
        eventually(lambda: api.check(comment("a")).body["model"] == eager)

        body = json.dumps(analysis(CALM)).encode()
        with closing(HTTPConnection("127.0.0.1", server.port, timeout=60)) as in_hand:
            in_hand.request("POST", ANALYZE, body[:5], {"Content-Length": len(body)})
            eventually(lambda: server.metric("ccc_serve_requests_in_hand") == 1)
            server.process.terminate()
            eventually(lambda: server.get("/readyz")[0] == 503)
            assert api.analyze(CALM).body["error"]["status"] == "UNAVAILABLE"
            in_hand.send(body[5:])
            assert "TOXICITY" in json.load(in_hand.getresponse())["attributeScores"]
        assert server.process.wait(60) == 0
