"""Kafka in lists. Records keep their order within a partition, and nowhere else."""

from collections import defaultdict
from zlib import crc32

from aiokafka import ConsumerRecord

PARTITIONS = 3


class Topics:
    def __init__(self, chance, clock):
        self._chance, self._clock = chance, clock
        self.logs = defaultdict(list)

    def append(self, topic, key, value, partition=None):
        number = crc32(key or b"") % PARTITIONS if partition is None else partition
        log, now = self.logs[topic, number], round(self._clock() * 1000)
        offset = log[-1].offset + 1 if log else 0
        log.append(ConsumerRecord(topic, number, offset, now, 0, key, value, None, 0, 0, ()))
        return log[-1]

    def unread(self, names, offsets, share=1):
        """Some of what lies past `offsets`, with the partitions shuffled into one another."""
        rest = [
            [each for each in log if each.offset >= offsets.get(place, 0)]
            for place, log in self.logs.items()
            if place[0] in names
        ]
        turns = [log for log in rest for _ in log]
        self._chance.shuffle(turns)
        return [log.pop(0) for log in turns[: round(len(turns) * share)]]

    def compact(self, names):
        for (topic, _), log in self.logs.items():
            if topic in names:
                last = {each.key: each for each in log}
                log[:] = [each for each in log if last[each.key] is each]
