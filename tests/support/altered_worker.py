"""`ccc worker` with the changes that the first argument names: faults, or safeguards removed."""

import signal
import sys
from pathlib import Path

from aiokafka import TopicPartition
from aiokafka.errors import KafkaError

from ccc_core.model import OnnxScorer, sentence_reader
from ccc_core.model.window_reader import WindowReader
from ccc_stream.cli import main
from ccc_stream.worker.driver import client_thread, consumer, fence, table
from ccc_stream.worker.erasure import Eraser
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


def drop_a_fetch():
    """As when a fetch that began before a rebalance is answered after it."""
    rewind = client_thread.ConsumerThread.rewind

    async def after_a_fetch(self, partitions):
        wanted = (TopicPartition(*tp) for tp in partitions)
        await self._ensure_consumer().getmany(*wanted, timeout_ms=10_000)
        return await rewind(self, partitions)

    client_thread.ConsumerThread.rewind = after_a_fetch


def rewind_only_to_commits():
    """As Faust does."""

    async def rewind(self, partitions):
        client = self._ensure_consumer()
        await client.seek_to_committed()
        return {tp: await client.position(TopicPartition(*tp)) for tp in partitions}

    client_thread.ConsumerThread.rewind = rewind


def close_no_segments():
    async def nothing(*_):
        pass

    Eraser._close_quiet_segments = nothing


def mark_as_the_fence():
    """As earlier releases did, whose markers the cleaner leaves as empty batches."""

    async def mark(self, number, partitions):
        await self.held[number].send([], also_mark=partitions)

    fence.Fences.mark = mark


def ignore_failed_sends():
    async def send(self, records):
        return [r for r in await self.attempt(records) if not isinstance(r, KafkaError)]

    Outbox._send = send


def freeze_before_sending():
    """Stops once, past its own last check, with the records of the post `secret` in hand."""
    send = Outbox._send

    async def frozen_first(self, records):
        if any(record.key == b"secret" for record in records):
            Outbox._send = send
            signal.raise_signal(signal.SIGSTOP)
        return await send(self, records)

    Outbox._send = frozen_first


def _before_scoring(act):
    read = OnnxScorer.read
    OnnxScorer.read = lambda self, text, parent=None: act(text) or read(self, text, parent)


def score_slowly():
    """The post `wait for PATH` takes until that file exists."""

    def act(text):
        if text.startswith("wait for "):
            eventually(Path(text.removeprefix("wait for ")).exists)

    _before_scoring(act)


def score_with_faults():
    """The post `poison` raises. After the post `ruin`, every post does."""
    ruined = []

    def faulty(sound):
        def encode(reader, text, **options):
            if text == "ruin":
                ruined.append(text)
            if ruined or text.startswith("poison"):
                raise RuntimeError(text)
            return sound(reader, text, **options)

        return encode

    # Below the scorer's cache, where a broken runtime would fail the probes as well.
    sentence_reader.read_sentences = faulty(sentence_reader.read_sentences)
    WindowReader._encode = faulty(WindowReader._encode)


if __name__ == "__main__":
    for alteration in sys.argv[1].split(","):
        globals()[alteration]()
    sys.argv[1] = "worker"
    main()
