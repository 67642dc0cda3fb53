"""The worker, the console and `ccc act`, each with its real logic and none with a process."""

import asyncio
from collections import defaultdict
from contextlib import ExitStack
from types import SimpleNamespace

from ccc_core.events.envelope import Recall
from ccc_core.routing.pipeline import Pipeline
from ccc_core.routing.policy import Policy
from ccc_core.threads.cache import Expiry
from ccc_stream.act import planning
from ccc_stream.console.kafka_sync import KafkaSync
from ccc_stream.console.settings import ConsoleSettings
from ccc_stream.console.store import recalls, verdicts
from ccc_stream.console.store.assignments import Assignments
from ccc_stream.console.store.file import open_database
from ccc_stream.kafka.messages import to_partitions
from ccc_stream.kafka.names import Names
from ccc_stream.settings import WorkerSettings
from ccc_stream.worker.driver.table import Partition
from ccc_stream.worker.rekey_stage import RekeyStage
from ccc_stream.worker.route_stage import RouteStage
from tests.stream.act import rig
from tests.stream.together.topics import PARTITIONS
from tests.support.scorers import ThreadScorer

OWN_SITE, INPUT, CHANGELOG, NAMES = "own.example", "comments", "changelog", Names("ccc")
STEPS_OF_A_ROUND = range(1, 7)
_WORKER, _CONSOLE = WorkerSettings(partitions=PARTITIONS, site=OWN_SITE), ConsoleSettings()


class Disk(dict):
    put = dict.__setitem__

    def page(self, after, most):
        return sorted(each for each in self.items() if each[0] > after)[:most]


class Worker:
    """It takes the steps of `worker/agents.py`, and may stop short between any two."""

    def __init__(self, topics, scorer=None, policy=None):
        self._topics, self.disks = topics, defaultdict(Disk)
        self.offsets, self._committed = {}, {}
        scorers, policy = (lambda _: scorer or ThreadScorer()), policy or Policy()
        models = SimpleNamespace(lineup=SimpleNamespace(scorer_for_thread=scorers))
        parts = Pipeline(scorers, policy), models, SimpleNamespace(policy=policy), NAMES, Expiry()
        self._rekey, self._route = RekeyStage(_WORKER), RouteStage(*parts, id, OWN_SITE)

    def partition(self, number, writes):
        return Partition(
            self.disks[number], SimpleNamespace(topic=CHANGELOG, partition=number), writes
        )

    def rekey(self, share=1):
        for record in self._read(INPUT, share):
            message = SimpleNamespace(**vars(record) | {"timestamp": record.timestamp / 1000})
            self._send([self._rekey.rekey(message)])

    def route(self, share=1, steps=STEPS_OF_A_ROUND[-1]):
        """The cache's writes may go ahead of the decisions, as they do behind a long post."""
        messages = self._read(NAMES.by_thread, share)
        parcels = self._route.join(messages, self)
        if steps > 1:
            self._send(parcels)
        if steps > 2:
            partitions = (each.partition for each in messages)
            scored = zip(partitions, self._route.score(parcels), strict=True)
            ready = self._route.decide([*scored], self)
        if steps > 3:
            self._send(parcel for _, parcel in ready)
        if steps > 4:
            writes = self._route.forget_parents(ready, self)
        if steps > 5:
            self._send(parcel for _, parcel in writes)
        return bool(messages)

    def commit(self):
        self._committed = dict(self.offsets)

    def crash(self, steps, loses_disk):
        self.route(steps=steps)
        self.offsets = dict(self._committed)
        if loses_disk:
            self.disks = self.restored()

    def restored(self):
        disks = defaultdict(Disk)
        for each in self._topics.unread([CHANGELOG], {}):
            disks[each.partition][each.key] = each.value
        return disks

    def _read(self, topic, share):
        records = self._topics.unread([topic], self.offsets, share)
        self.offsets |= {(topic, each.partition): each.offset + 1 for each in records}
        return records

    def _send(self, parcels):
        for parcel in parcels:
            # An appeal may meet its post's delete.
            assert all("appeal" in str(each) for each in parcel.failures)
            while parcel.records:
                self._topics.append(*parcel.records.pop(0))


def _follow(topics, sync, db, names, share):
    offsets = {(topic, number): at for topic, number, at in db.execute("SELECT * FROM offsets")}
    sync.write([each] for each in topics.unread(names, offsets, share))


class Console:
    def __init__(self, topics, path):
        self._topics, self.path = topics, path
        self._start()

    def _start(self):
        self._stack, self._sent = ExitStack(), 0
        self.db = self._stack.enter_context(open_database(self.path))
        self.db.execute("PRAGMA synchronous = OFF")
        self._sync = KafkaSync(_CONSOLE, self.db)
        _follow(self._topics, self._sync, self.db, [NAMES.verdicts], 1)

    def stop(self):
        self._stack.close()

    def restart(self, loses_file):
        self.stop()
        if loses_file:
            self.path.unlink()
        self._start()

    def desk(self, person):
        return Assignments(self.db, person, person)

    def publish(self):
        unsent = verdicts.unsent(self.db, after=self._sent)
        self._sent = max(unsent, default=self._sent)
        for each in unsent.values():
            key, value = each.comment_id.encode(), each.model_dump_json().encode()
            self._topics.append(NAMES.verdicts, key, value)
        return [*unsent.values()]

    def send_recalls(self):
        with self.db:
            for each in recalls.unsent(self.db):
                call = Recall(kind="recall", comment_id=each, requested=True)
                for record in to_partitions(call, NAMES, range(PARTITIONS)):
                    self._topics.append(*record)
                recalls.mark_sent(self.db, each)

    def read(self, share=1):
        names = [*(each.name for each in self._sync.topics), NAMES.actions]
        _follow(self._topics, self._sync, self.db, names, share)


class Act(rig.Act):
    def read(self, share=1):
        names = [each.name for each in self.sync.topics]
        _follow(self._rig.topics, self.sync, self.db, names, share)
        if share == 1:
            self.sync.plan(planning.inbox_end(self.db))


class Rig(rig.Rig):
    """Its forum knows a post by its site and its own id, as a real one would."""

    async def send(self, topic, value, key, partition):
        self.topics.append(topic, key, value, partition)
        return asyncio.sleep(0)

    def carry_out(self, action):
        super().carry_out(action.model_copy(update={"comment_id": forum_id(action)}))


def forum_id(record):
    return f"{record.id_scope}#{record.native_id}"
