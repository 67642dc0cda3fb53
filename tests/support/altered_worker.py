"""`ccc worker` with one change, named by the first argument: a fault, or a safeguard removed."""

import sys
from pathlib import Path

from aiokafka.errors import KafkaError
from faust.transport.drivers import aiokafka as stock

from ccc_core.model import OnnxScorer
from ccc_stream.cli import main
from ccc_stream.worker.driver import client_thread, consumer, table
from ccc_stream.worker.outbox import Outbox
from tests.support import eventually


def commit_what_is_fetched():
    hand_over = consumer.Consumer._hand_over

    async def committing_first(self, message):
        if self.streams_are_open:
            await self._commit({message.tp: message.offset + 1})
        await hand_over(self, message)

    async def nothing_left_to_commit(self, *_, **__):
        return False

    consumer.Consumer._hand_over = committing_first
    consumer.Consumer.force_commit = nothing_left_to_commit


def keep_no_changelog():
    table.Partition.__setitem__ = lambda self, key, value: self.db.put(key, value)


def trust_listed_end_offsets():
    client_thread.ConsumerThread.highwaters = stock.AIOKafkaConsumerThread.highwaters


def ignore_failed_sends():
    async def send(self, records):
        return [r for r in await self._attempt(records) if not isinstance(r, KafkaError)]

    Outbox._send = send


def _before_scoring(act):
    score = OnnxScorer.score
    OnnxScorer.score = lambda self, text: act(text) or score(self, text)


def score_slowly():
    """The post `wait for PATH` takes until that file exists."""

    def act(text):
        if text.startswith("wait for "):
            eventually(Path(text.removeprefix("wait for ")).exists)

    _before_scoring(act)


def score_with_faults():
    """The post `poison` raises. After the post `ruin`, every post does."""
    ruined = []

    def act(text):
        if text == "ruin":
            ruined.append(text)
        if ruined or text.startswith("poison"):
            raise RuntimeError(text)

    _before_scoring(act)


if __name__ == "__main__":
    globals()[sys.argv[1]]()
    sys.argv[1] = "worker"
    main()
