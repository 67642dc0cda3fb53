"""One forum on a broker: its topics, its workers, and what they have published."""

import asyncio
import json
import os
import re
import signal
import subprocess
import sys
import urllib.error
import urllib.request
import uuid
from contextlib import contextmanager

import confluent_kafka as kafka
from confluent_kafka.admin import AdminClient
from prometheus_client.parser import text_string_to_metric_families

from ccc_core.records import DeadLetter, read_record
from ccc_core.standing import standing_decisions
from ccc_stream.embedded import free_port
from ccc_stream.kafka.names import Names
from ccc_stream.kafka.provision import provision
from ccc_stream.kafka.reading import backlog
from ccc_stream.settings import TopicSettings
from tests.support import CCC, ROOT, ccc, environment, eventually


class Service:
    """A `ccc` process that serves HTTP on `port`."""

    def __init__(self, command, log, **settings):
        self.port = settings.setdefault("http_port", free_port())
        self.settings = settings
        self._log = log
        with log.open("wb") as file:
            self.process = subprocess.Popen(
                command, env=environment(**settings), cwd=ROOT, stdout=file, stderr=file
            )

    @property
    def log(self):
        return self._log.read_text()

    def assert_alive(self):
        assert self.process.poll() is None, self.log

    def get(self, path):
        """Status and body. The status is 0 while nothing listens."""
        try:
            with urllib.request.urlopen(f"http://127.0.0.1:{self.port}{path}", timeout=30) as reply:
                return reply.status, reply.read().decode()
        except urllib.error.HTTPError as reply:
            return reply.code, reply.read().decode()
        except OSError:
            return 0, ""

    def ready(self, path="/readyz", seconds=120):
        eventually(lambda: self.assert_alive() or self.get(path)[0] == 200, seconds)
        return self

    def metric(self, name, **labels):
        return sum(
            sample.value
            for family in text_string_to_metric_families(self.get("/metrics")[1])
            for sample in family.samples
            if sample.name == name and labels.items() <= sample.labels.items()
        )

    def kill(self):
        self.process.kill()
        self.process.wait()

    @contextmanager
    def frozen(self):
        self.process.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self.process.send_signal(signal.SIGCONT)

    @property
    def takeovers(self):
        return self.log.count("ready, with")

    @property
    def partitions(self):
        """How many it had after its last takeover."""
        counts = re.findall(r"ready, with (\d+)", self.log)
        return int(counts[-1]) if counts else 0

    def stop(self):
        self.process.terminate()
        return self.process.wait(60)


class Forum:
    def __init__(self, broker, folder):
        prefix = f"test-{uuid.uuid4().hex[:8]}"
        self.settings = {"broker": broker, "prefix": prefix, "input_topic": f"{prefix}-comments"}
        self.names = Names(prefix)
        self.folder = folder
        self.services = []
        self.alteration = None
        self._client = {"bootstrap.servers": broker, "log_level": 0}

    def create_topics(self):
        asyncio.run(provision(TopicSettings(**self.settings)))
        return self

    def ccc(self, *arguments, **options):
        return ccc(*arguments, **self.settings | options)

    def start(self, command, **settings):
        name = f"service-{len(self.services)}"
        settings = self.settings | {"state_dir": self.folder / name} | settings
        # That mock takes transactions, but their markers have checksums that aiokafka refuses.
        if os.environ.get("CCC_TEST_BROKER") == "librdkafka":
            settings.setdefault("fence", "off")
        self.services.append(Service(command, self.folder / f"{name}.log", **settings))
        return self.services[-1]

    def worker(self, *wrapper, **settings):
        """`wrapper` is a command that runs the worker's."""
        altered = [sys.executable, "-m", "tests.support.altered_worker", self.alteration]
        command = altered if self.alteration else [*CCC, "worker"]
        return self.start([*wrapper, *command], **settings)

    def publish(self, events, *, key="thread_id", topic=None, config=None, **options):
        """Events are dicts, or a record's value as it is. `options` go to `produce`."""
        producer = kafka.Producer(self._client | {"message.max.bytes": 2**24} | (config or {}))
        failures = []
        for event in events:
            is_dict = isinstance(event, dict)
            producer.produce(
                topic or self.settings["input_topic"],
                json.dumps(event) if is_dict else event,
                str(event.get(key)) if is_dict and key else None,
                on_delivery=lambda error, _: error and failures.append(error),
                **options,
            )
            producer.poll(0)
        assert (producer.flush(60), failures) == (0, [])

    def backlog(self):
        return asyncio.run(backlog(TopicSettings(**self.settings)))

    def committed(self, topic):
        """How many of the topic's records the workers have committed."""
        group = kafka.Consumer(self._client | {"group.id": self.names.group})
        numbers = group.list_topics(timeout=30).topics[topic].partitions
        offsets = group.committed([kafka.TopicPartition(topic, n) for n in numbers], timeout=30)
        group.close()
        return sum(max(0, each.offset) for each in offsets)

    def settle(self, seconds=120):
        """Waits until the workers have committed all that was published."""

        def done():
            assert any(s.process.poll() is None for s in self.services), self.services[-1].log
            return self.backlog() == 0

        eventually(done, seconds, pause=0.3)

    def read(self, *topics):
        """All messages that these topics hold now."""
        return list(self.scan(*topics))

    def scan(self, *topics):
        options = {"group.id": "reader", "enable.partition.eof": True, "enable.auto.commit": False}
        consumer = kafka.Consumer(self._client | options | {"fetch.wait.max.ms": 10})
        known = consumer.list_topics(timeout=30).topics
        unread = {(topic, number) for topic in topics for number in known[topic].partitions}
        consumer.assign([kafka.TopicPartition(*each, kafka.OFFSET_BEGINNING) for each in unread])
        while unread:
            message = consumer.poll(60)
            if not message.error():
                yield message
            elif message.error().code() == kafka.KafkaError._PARTITION_EOF:
                unread.discard((message.topic(), message.partition()))
        consumer.close()

    def admin(self):
        return AdminClient(self._client)

    def compacted(self, *topics):
        """What compaction will leave: the last value of each key, in each topic."""
        return {(each.topic(), each.key()): each.value() for each in self.read(*topics)}

    def records(self):
        return [read_record(message.value()) for message in self.read(*self.names.routing)]

    def standing(self):
        return standing_decisions(self.records())

    def dead_letters(self):
        letters = self.read(self.names.dead_letter)
        return [DeadLetter.model_validate_json(message.value()) for message in letters]

    def close(self):
        for service in self.services:
            service.kill()
            print(service.log)
