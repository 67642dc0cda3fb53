"""Broker processes on loopback."""

import socket
import subprocess
import sys
from contextlib import closing, contextmanager

from ccc_stream.embedded import HOST, broker_command, free_port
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
def embedded_broker(*flags):
    port = free_port()
    with process([*broker_command(port), *flags], stdout=subprocess.DEVNULL):
        eventually(lambda: is_listening(port), pause=0.02)
        yield f"{HOST}:{port}"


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
