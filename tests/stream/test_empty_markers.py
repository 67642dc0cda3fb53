"""What Kafka's cleaner leaves of a transaction's marker, as aiokafka's fetcher meets it."""

import struct

import pytest
from aiokafka import TopicPartition
from aiokafka.consumer.fetcher import READ_COMMITTED, PartitionRecords
from aiokafka.record import MemoryRecords

import ccc_stream.kafka.clients  # noqa: F401

PRODUCER, TRANSACTIONAL, CONTROL = 7, 0x10, 0x20
ABORT, COMMIT = struct.pack(">hh", 0, 0), struct.pack(">hh", 0, 1)


def batch(offset, key, flags):
    """In format 2, with one record that has only this key, or with none."""
    record = b""
    if key is not None:
        record = bytes([0, 0, 0, 2 * len(key), *key, 0, 0])
        record = bytes([2 * len(record)]) + record
    fields = 0, 2, 0, TRANSACTIONAL | flags, 0, 0, 0, PRODUCER, 0, -1, key is not None
    rest = struct.pack(">ibIhiqqqhii", *fields) + record
    return struct.pack(">qi", offset, len(rest)) + rest


@pytest.mark.parametrize(
    ("log", "aborted_from", "keys"),
    [
        ([None], [], []),
        ([None, b"a", COMMIT, None, None, b"b", COMMIT, None], [], [b"a", b"b"]),
        ([None, b"aborted", ABORT, None, b"kept", COMMIT], [1], [b"kept"]),
    ],
)
def test_a_reader_passes_empty_markers_and_still_skips_what_was_aborted(log, aborted_from, keys):
    fetched = b"".join(
        batch(offset, key, CONTROL if key in (None, ABORT, COMMIT) else 0)
        for offset, key in enumerate(log)
    )
    aborted = [(PRODUCER, offset) for offset in aborted_from]
    records = PartitionRecords(
        TopicPartition("t", 0),
        MemoryRecords(fetched),
        aborted,
        0,
        None,
        None,
        False,
        READ_COMMITTED,
    )
    assert [record.key for record in records] == keys
    assert records.next_fetch_offset == len(log)
