import asyncio
import gzip
import hmac
import json
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, closing
from http.client import HTTPConnection

import pytest
from aiohttp import web

from ccc_stream import server
from ccc_stream.embedded import free_port
from tests.support import CCC, ROOT, ccc, environment, eventually, one_line_error
from tests.support.events import comment
from tests.support.proxy import TOO_LARGE, Proxy
from tests.support.sources import discourse_post, samples

SECRET = "a secret that no log may hold"


def signature(body, secret=SECRET):
    return f"sha256={hmac.digest(secret.encode(), body, 'sha256').hex()}"


def post(ingest, body, headers):
    with closing(HTTPConnection("127.0.0.1", ingest.port, timeout=60)) as connection:
        connection.request("POST", "/", body, headers)
        reply = connection.getresponse()
        return reply.status, reply.read().decode()


def send(ingest, document):
    body = json.dumps(document).encode()
    return post(ingest, body, {"X-CCC-Signature": signature(body)})


def send_as_discourse(ingest, name, document, site="https://forum.example"):
    body = json.dumps(document).encode()
    headers = {
        "X-Discourse-Event": name,
        "X-Discourse-Instance": site,
        "X-Discourse-Event-Signature": signature(body),
    }
    return post(ingest, body, headers)[0]


def start(forum, **settings):
    return forum.start([*CCC, "ingest"], webhook_secret=SECRET, **settings).ready("/healthz")


def published(forum):
    return [json.loads(m.value())["id"] for m in forum.read(forum.settings["input_topic"])]


def test_discourse_and_our_own_json_reach_a_worker(forum):
    forum.worker(review_budget=1, format="discourse", site="forum.example")
    ingest = start(forum).ready()
    first, reply, edit, _ = samples("discourse")
    private = discourse_post(topic_id=71, topic_archetype="private_message")
    history = [
        ("ping", {"ping": "OK"}),
        ("post_created", private),
        ("post_created", first),
        ("post_edited", edit),
        ("post_created", reply),
        ("post_destroyed", edit),
        ("post_recovered", edit),
        ("post_destroyed", first),
    ]
    assert {send_as_discourse(ingest, *each) for each in history} == {200}
    subprocess.run(
        [sys.executable, ROOT / "examples" / "send_webhook.py", f"http://127.0.0.1:{ingest.port}"],
        input=json.dumps(comment("own")).encode(),
        env=environment(webhook_secret=SECRET),
        check=True,
    )
    assert set(published(forum)) == {"70:2", "70:3", "own"}
    forum.settle()

    standing = forum.standing()
    assert standing.keys() == {"70:3", "own"}
    assert (standing["70:3"].text, standing["70:3"].context.status) == (
        edit["post"]["raw"],
        "deleted",
    )
    assert standing["70:3"].metadata["url"] == "https://forum.example/t/70/3"
    assert ingest.stop() == 0


def test_what_is_unsigned_oversized_or_invalid_is_refused(forum):
    ingest = start(forum, webhook_bytes=1000).ready()
    body = json.dumps(comment("c")).encode()
    for wrong in ("", "sha256=", "é", signature(body, "another"), signature(body + b" ")):
        assert post(ingest, body, {"X-CCC-Signature": wrong})[0] == 401
    assert post(ingest, body, {})[0] == 401

    for size, status in [(1000, 200), (1001, 413)]:
        padded = body.ljust(size)
        for sent in (padded, iter([padded])):  # With its length, and in chunks.
            assert post(ingest, sent, {"X-CCC-Signature": signature(padded)})[0] == status
    assert post(ingest, b"", {"Content-Length": str(2**40)})[0] == 413

    status, cause = send(ingest, {"id": "x", "text": "private words"})
    assert status == 400 and "thread_id is missing" in cause
    assert published(forum) == ["c", "c"]
    assert SECRET not in ingest.log and "private words" not in ingest.log


def test_a_bad_encoding_is_refused_with_its_cause_and_cure(forum):
    ingest = start(forum).ready()
    text = json.dumps(comment("c", text="Très bien"), ensure_ascii=False)
    plain = text.encode()

    def answer(body, headers, signed=None):
        return post(ingest, body, headers | {"X-CCC-Signature": signature(signed or body)})

    def labelled(charset):
        return {"Content-Type": f"application/json; charset={charset}"}

    refused = [
        (gzip.compress(plain), {"Content-Encoding": "gzip"}, "send it uncompressed"),
        (b"not brotli", {"Content-Encoding": "br"}, "send it uncompressed"),
        (text.encode("latin-1"), labelled("ISO-8859-1"), "is not UTF-8; send it in that charset"),
        (text.encode("latin-1"), {}, "is not UTF-8"),
        (text.encode("utf-16"), labelled("utf-16"), "is not UTF-8"),
        (json.dumps(comment("c")).encode("utf-16-le"), labelled("utf-16le"), "is not UTF-8"),
    ]
    for body, headers, cure in refused:
        for signed, expected in ((body, 415), (plain, 401)):
            status, reply = answer(body, headers, signed)
            assert (status, cure in reply, reply.count("\n")) == (expected, True, 1), reply

    # The body is what counts, whatever its sender calls it.
    for headers in (labelled("ISO-8859-1"), labelled("no-such"), {"Content-Encoding": "utf-8"}):
        assert answer(plain, headers)[0] == 200
    discourse = {"X-Discourse-Event": "post_created", "X-Discourse-Instance": b"https://\xff.test"}
    assert answer(json.dumps(samples("discourse")[0]).encode(), discourse)[0] == 200

    assert ingest.stop() == 0
    assert ingest.log.count("refused a signed webhook") == len(refused)
    assert "traceback" not in ingest.log


def test_idle_and_garbled_connections_do_not_flood_the_log(forum):
    few_files = ["sh", "-c", 'ulimit -n 64 && exec "$@"', "sh"]
    ingest = forum.start([*few_files, *CCC, "ingest"], webhook_secret=SECRET).ready()
    address = "127.0.0.1", ingest.port
    with ExitStack() as idle:
        for _ in range(100):
            idle.enter_context(socket.create_connection(address))
        time.sleep(2)
    eventually(lambda: ingest.get("/readyz")[0] == 200)
    for _ in range(50):
        with socket.create_connection(address) as garbled:
            garbled.sendall(b"POST / HTTP/1.1\r\nContent-Length: many\r\n\r\n")
            assert b" 400 " in garbled.recv(100)

    assert send(ingest, comment("after"))[0] == 200
    assert ingest.stop() == 0
    assert len(ingest.log.splitlines()) < 5, ingest.log[:2000]


def test_a_connection_that_says_nothing_is_closed(monkeypatch):
    monkeypatch.setattr(server, "IDLE_SECONDS", 0.05)

    async def wait_in_silence(port):
        async with server.listening(web.Application(), "127.0.0.1", port):
            reader, writer = await asyncio.open_connection("127.0.0.1", port)
            with closing(writer):
                return await asyncio.wait_for(reader.read(), 30)

    assert asyncio.run(wait_in_silence(free_port())) == b""


@pytest.fixture
def proxy(broker):
    with closing(Proxy(broker)) as proxy:
        yield proxy


def test_it_answers_503_while_the_broker_is_away(forum, proxy):
    proxy.cut()
    ingest = start(forum, broker=proxy.address)
    for outage in ("from-the-start", "later"):
        assert (send(ingest, comment(outage))[0], ingest.get("/readyz")[0]) == (503, 503)
        proxy.mend()
        eventually(lambda: send(ingest, comment(f"after-{outage}"))[0] == 200)  # noqa: B023
        assert f"after-{outage}" in published(forum)
        proxy.cut()

    proxy.mend()
    proxy.refuse = lambda topic, batch: TOO_LARGE
    eventually(lambda: send(ingest, comment("large"))[0] == 413)


def test_it_does_not_start_without_a_secret(broker):
    assert "CCC_WEBHOOK_SECRET" in one_line_error(ccc("ingest", broker=broker, check=False))
