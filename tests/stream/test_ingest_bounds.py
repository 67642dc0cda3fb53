"""The webhook server in this process, with a list for a broker."""

import asyncio
import hmac
import json
import socket
import tracemalloc
from contextlib import ExitStack, suppress
from http.client import HTTPConnection

import pytest

from ccc_stream.embedded import free_port
from ccc_stream.ingest import allowance
from ccc_stream.ingest.server import Webhooks, taking_webhooks
from ccc_stream.ingest.settings import IngestSettings
from tests.support.events import comment
from tests.support.sources import CASES

MIB = 2**20
START = b"POST / HTTP/1.1\r\nHost: forum\r\nX-CCC-Signature: sha256=00\r\n"


class Published(list):
    async def publish(self, event):
        self.append(event.id)

    async def check(self):
        pass


def published_by(sender, **settings):
    settings = IngestSettings(webhook_secret="secret", http_port=free_port(), **settings)
    published = Published()

    async def run():
        async with taking_webhooks(settings, Webhooks(settings, published)):
            await asyncio.to_thread(sender, HTTPConnection("127.0.0.1", settings.http_port))

    asyncio.run(run())
    return published


def send(forum, body):
    signature = f"sha256={hmac.digest(b'secret', body, 'sha256').hex()}"
    forum.request("POST", "/", body, {"X-CCC-Signature": signature})
    with forum.getresponse() as reply:
        assert reply.status == 200, reply.read()
        reply.read()


@pytest.fixture(autouse=True)
def small_allowance(monkeypatch):
    monkeypatch.setattr(allowance, "UNSIGNED_BYTES", 2 * MIB)


@pytest.mark.parametrize(
    "unfinished",
    [
        START + b"Content-Length: %d\r\n\r\n" % MIB + b" " * (MIB - 1),
        START + b"Transfer-Encoding: chunked\r\n\r\n%x\r\n" % MIB + b" " * (MIB - 1),
        START + b"".join(b"X-%d: %s\r\n" % (n, b"x" * 8000) for n in range(120)),
    ],
    ids=["body", "chunks", "headers"],
)
def test_unfinished_uploads_neither_fill_the_memory_nor_shut_the_forum_out(unfinished):
    def sender(forum):
        with ExitStack() as stack:
            stack.callback(forum.close)
            stack.callback(tracemalloc.stop)
            tracemalloc.start()
            for number in range(60):
                slow = stack.enter_context(socket.create_connection((forum.host, forum.port)))
                with suppress(ConnectionError):
                    slow.sendall(unfinished)
                send(forum, json.dumps(comment(f"c{number}")).encode())
            assert tracemalloc.get_traced_memory()[1] < 20 * MIB

    assert len(published_by(sender)) == 60


def test_what_is_signed_does_not_add_up():
    def sender(forum):
        for _ in range(5):
            send(forum, json.dumps(comment("c")).encode().ljust(MIB))
        forum.close()

    assert published_by(sender) == ["c"] * 5


def test_each_post_of_a_record_is_published():
    def sender(forum):
        send(forum, (CASES / "nested-replies.json").read_bytes())
        forum.close()

    assert len(published_by(sender, field_map="thread_id=story_id")) == 6
