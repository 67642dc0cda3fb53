"""`ccc act` with no process: lists for topics, a set for the forum, and a clock that tests move."""

import asyncio
import time
from collections import defaultdict
from contextlib import ExitStack
from unittest import mock

from aiokafka import ConsumerRecord

from ccc_core.records import Decision
from ccc_core.records.actions import Action
from ccc_core.records.verdicts import Verdict
from ccc_stream.act import delivery, intake, ledger, planning
from ccc_stream.act.file import open_database
from ccc_stream.act.kafka_sync import KafkaSync
from ccc_stream.act.settings import ActionSettings

SETTINGS = ActionSettings()


class Clock:
    def __init__(self):
        self.passed, self.set_by, self._start = 0.0, 0.0, time.time()

    def monotonic(self):
        return self.passed

    def time(self):
        return self._start + self.passed + self.set_by


class Rig:
    """`trouble(action)` may give an exception for the call to fail with."""

    def __init__(self, folder):
        self.folder, self.clock, self.topics = folder, Clock(), defaultdict(list)
        self.hidden, self.calls, self.taken, self.trouble = set(), [], [], lambda action: None
        self.published_at_ms = 0
        self._stack = ExitStack()
        self.run = self._stack.enter_context(asyncio.Runner()).run
        for module in (delivery, ledger):
            self._stack.enter_context(mock.patch.object(module, "time", self.clock))

    def start(self, hold_above=None, name="a"):
        act = Act(self, self.folder / f"{name}.sqlite3", hold_above)
        self._stack.callback(act.stop)
        return act

    def close(self):
        self._stack.close()

    def publish(self, *records):
        for each in records:
            topic = {Verdict: "verdicts", Action: "actions"}.get(type(each))
            topic = topic or (each.route if isinstance(each, Decision) else None)
            topic = topic or ("sample" if each.erased else "allow")
            self.topics[f"ccc.{topic.replace('_', '-')}"].append(each.model_dump_json())

    async def send(self, topic, value, *_):
        self.topics[topic].append(value)
        return asyncio.sleep(0)

    async def __call__(self, action):
        self.calls.append(action)
        if failure := self.trouble(action):
            raise failure
        self.carry_out(action)

    def carry_out(self, action):
        """As a forum does that drops an id which it has seen."""
        if all(action.action_id != each.action_id for each in self.taken):
            self.taken.append(action)
            if action.action != "keep":
                (self.hidden.add if action.action == "hide" else self.hidden.discard)(
                    action.comment_id
                )

    def published(self):
        return [Action.model_validate_json(each) for each in self.topics["ccc.actions"]]

    def dead_letters(self):
        return self.topics["ccc.dead-letter"]

    def replay(self):
        refused = [each for each in self.published() if each.outcome == "refused"]
        self.publish(*(each.model_copy(update={"outcome": "replay"}) for each in refused))


class Act:
    def __init__(self, rig, path, hold_above):
        self._rig, self.path, self._hold_above = rig, path, hold_above
        self._start()

    def _start(self):
        self._stack = ExitStack()
        self.db = self._stack.enter_context(open_database(self.path))
        self.db.execute("PRAGMA synchronous = OFF")
        settings = SETTINGS.model_copy(update={"hold_above": self._hold_above})
        self.sync, self._flying = KafkaSync(settings, self.db), []
        seconds = settings.backoff_seconds, settings.action_seconds
        self.delivery = delivery.Delivery(self.db, self._rig, *seconds)

    def stop(self):
        self._stack.close()

    def restart(self, loses_file=False):
        self.stop()
        if loses_file:
            self.path.unlink()
        self._start()

    def read(self, backwards=False):
        offsets = dict(self.db.execute("SELECT topic, next FROM offsets").fetchall())
        for topic in sorted((each.name for each in self.sync.topics), reverse=backwards):
            values = list(enumerate(self._rig.topics[topic]))[offsets.get(topic, 0) :]
            at = self._rig.published_at_ms
            batch = [ConsumerRecord(topic, 0, n, at, 0, None, v, None, 0, 0, ()) for n, v in values]
            self.sync.write([batch])
        self.sync.plan(planning.inbox_end(self.db))

    def begin_calls(self):
        self._flying += self.delivery.take_due() if self.sync.is_current else []
        return self._flying

    def end_calls(self):
        while self._flying:
            self._rig.run(self.delivery.attempt(self._flying.pop(0)))

    def publish(self):
        self._rig.run(self.sync.publish_outcomes(self._rig))

    def step(self, backwards=False):
        self.read(backwards)
        while self.begin_calls():
            self.end_calls()
        self.publish()

    def hear(self, *records, backwards=False):
        """The kinds of the calls that these lead to at once."""
        self._rig.publish(*records)
        before = len(self._rig.calls)
        self.step(backwards)
        self.read()
        return [each.action for each in self._rig.calls[before:]]

    def judge(self, judged, *answers):
        return [kind for answer in answers for kind in self.hear(Verdict.on(judged, answer))]

    def work_for(self, seconds):
        until = self._rig.clock.passed + seconds
        self.step()
        while (due := self.next_due()) is not None and self._rig.clock.passed < until:
            self._rig.clock.passed = min(until, max(due, self._rig.clock.passed + 1))
            self.step()
        self._rig.clock.passed = until

    def next_due(self):
        return self.db.execute("SELECT min(due_at) FROM actions WHERE outcome ISNULL").fetchone()[0]

    def sweep(self, memory):
        with self.db:
            intake.sweep(self.db, memory)

    def stored(self):
        """The bytes of the file and its log."""
        return b"".join(each.read_bytes() for each in self.path.parent.glob(f"{self.path.name}*"))
