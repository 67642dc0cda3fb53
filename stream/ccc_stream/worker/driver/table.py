"""A Faust table whose changelog writes the caller sends.

Faust sends them itself and only logs a failure, so an event could be acknowledged while the
changelog lacks its write. Recovery and the RocksDB store remain Faust's.
"""

import logging
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from typing import cast

import faust
from aiokafka.structs import RecordMetadata
from faust.stores.rocksdb import Store
from faust.types import TP
from rocksdict import Rdict

from ccc_stream.kafka.messages import Outgoing


@dataclass(frozen=True)
class Partition:
    """One partition's entries. It holds the database's lock, so drop it before any `await`."""

    db: Rdict
    changelog: TP
    writes: list[Outgoing]

    def get(self, key: bytes, /) -> bytes | None:
        return cast(bytes | None, self.db.get(key))

    def __setitem__(self, key: bytes, value: bytes, /) -> None:
        self.db[key] = value
        self.writes.append(Outgoing(self.changelog.topic, key, value, self.changelog.partition))

    def __delitem__(self, key: bytes, /) -> None:
        del self.db[key]
        self.writes.append(Outgoing(self.changelog.topic, key, None, self.changelog.partition))

    def page(self, after: bytes, size: int) -> list[tuple[bytes, bytes]]:
        items = cast(Iterable[tuple[bytes, bytes]], self.db.items(from_key=after + b"\0"))
        return list(islice((item for item in items if item[0] != Store.offset_key), size))


class CacheTable(faust.Table[bytes, bytes]):
    logger = logging.getLogger("faust.tables")

    def partition(self, number: int, writes: list[Outgoing]) -> Partition:
        """Writes go to the local store at once, and onto `writes` for the changelog."""
        db = cast(Rdict, cast(Store, self.data)._db_for_partition(number))
        return Partition(db, TP(self.changelog_topic_name, number), writes)

    def owned_partitions(self) -> list[int]:
        actives = self.app.assignor.assigned_actives()
        return sorted(tp.partition for tp in actives if tp.topic == self.changelog_topic_name)

    def remember_changelog(self, receipts: Iterable[RecordMetadata]) -> None:
        """Notes how much of the changelog the store holds, so a restart reads only the rest."""
        topic = self.changelog_topic_name
        for number, offset in {r.partition: r.offset for r in receipts if r.topic == topic}.items():
            self.data.set_persisted_offset(TP(topic, number), offset)
