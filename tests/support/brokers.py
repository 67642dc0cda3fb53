"""Broker processes on loopback."""

import socket
import subprocess
import sys
from collections.abc import Callable
from contextlib import closing, contextmanager
from functools import partial
from typing import NamedTuple

from ccc_stream.embedded import HOST, broker_command, free_port
from tests.kafka.cluster import kafka_cluster
from tests.support import eventually
from tests.support.proxy import INVALID_REQUEST, REBALANCING, SYNC_GROUP, Proxy

_LIBRDKAFKA = """
import sys, confluent_kafka
client = confluent_kafka.Producer({"test.mock.num.brokers": 1, "log_level": 3})
(broker,) = client.list_topics().brokers.values()
print(f"{broker.host}:{broker.port}", flush=True)
sys.stdin.read()
"""


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0


@contextmanager
def process(command, **options):
    with subprocess.Popen(command, **options) as child:
        try:
            yield child
        finally:
            child.kill()


@contextmanager
def embedded_broker(*flags, port=None):
    port = port or free_port()
    with process([*broker_command(port), *flags], stdout=subprocess.DEVNULL):
        eventually(lambda: is_listening(port), pause=0.02)
        yield f"{HOST}:{port}"


class Intermittent(NamedTuple):
    """A broker that runs inside `with up()`, and is killed at the end of each such block."""

    address: str
    up: Callable
    keeps_data: bool


def intermittent_embedded():
    port = free_port()
    return Intermittent(f"{HOST}:{port}", partial(embedded_broker, port=port), keeps_data=False)


@contextmanager
def intermittent_kafka():
    with kafka_cluster() as cluster:
        (node,) = cluster.nodes

        @contextmanager
        def up():
            if node.process.poll() is not None:
                node.start().ready()
            yield
            node.kill()

        yield Intermittent(cluster.address, up, keeps_data=True)


class LateSyncsRetry(Proxy):
    """Kafka serves a member that syncs after its leader. librdkafka gives it a fatal error."""

    def answer(self, request, forward):
        reply = self.relay(request, forward)
        if request.api == SYNC_GROUP and int.from_bytes(reply[4:6]) == INVALID_REQUEST:
            return reply[:4] + REBALANCING.to_bytes(2) + reply[6:]
        return reply


@contextmanager
def librdkafka_broker():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with (
        process([sys.executable, "-c", _LIBRDKAFKA], **pipes) as child,
        closing(LateSyncsRetry(child.stdout.readline().strip())) as proxy,
    ):
        yield proxy.address
