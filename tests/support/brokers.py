"""Broker processes on loopback."""

import socket
import subprocess
import sys
from contextlib import contextmanager

from ccc_stream.embedded import HOST, broker_command, free_port
from tests.support import eventually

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


@contextmanager
def librdkafka_broker():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with process([sys.executable, "-c", _LIBRDKAFKA], **pipes) as child:
        yield child.stdout.readline().strip()
