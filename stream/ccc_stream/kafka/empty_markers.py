"""Lets aiokafka read past a transaction's marker that compaction has emptied.

Kafka's cleaner may keep such a batch's header, to remember its producer. Java's client skips it,
but aiokafka 0.14 raises under `read_committed`, and does so again at every start.
"""

from typing import Any

from aiokafka.consumer.fetcher import PartitionRecords
from aiokafka.record.control_record import ABORT_MARKER, ControlRecord


def read_past_empty_markers() -> None:
    """For every consumer of this process, since the fetcher takes no other class."""
    PartitionRecords._contains_abort_marker = _contains_abort_marker


def _contains_abort_marker(_: PartitionRecords, batch: Any) -> bool:
    # A marker is emptied only after all of its transaction's records, so it has nothing to abort.
    marker = next(batch, None)
    return marker is not None and bool(ControlRecord.parse(marker.key) == ABORT_MARKER)
