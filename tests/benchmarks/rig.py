"""What the benchmarks that need a broker share."""

import tempfile
from contextlib import contextmanager
from pathlib import Path

import psutil

from tests.support.brokers import embedded_broker
from tests.support.forum import Forum


@contextmanager
def fresh_forum():
    with embedded_broker() as broker, tempfile.TemporaryDirectory() as folder:
        forum = Forum(broker, Path(folder)).create_topics()
        try:
            yield forum
        finally:
            for service in forum.services:
                service.kill()


def resident_mb(service):
    return psutil.Process(service.process.pid).memory_info().rss / 1e6


def cpu_seconds(service):
    return sum(psutil.Process(service.process.pid).cpu_times()[:2])
