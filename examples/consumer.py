"""Keeps the one standing route of each comment. Usage: consumer.py HOST:PORT [PREFIX]"""

import sys

from confluent_kafka import Consumer

from ccc_core.records import RoutingRecord, read_record
from ccc_core.standing import supersedes

broker, prefix = sys.argv[1], sys.argv[2] if sys.argv[2:] else "ccc"
# `held` lives in memory, so this never commits and always reads from the beginning.
consumer = Consumer(
    {
        "bootstrap.servers": broker,
        "group.id": f"{prefix}-example",
        "auto.offset.reset": "earliest",
        "enable.auto.commit": False,
    }
)
consumer.subscribe([f"{prefix}.{name}" for name in ("review-thread", "review-post", "allow")])

held: dict[str, RoutingRecord] = {}
while True:
    message = consumer.poll(1)
    if message is None or message.error():
        continue
    record = read_record(message.value())
    if supersedes(record, held.get(record.comment_id)):
        held[record.comment_id] = record  # Withdrawals too: they keep late copies out.
        print(repr(record.comment_id), record.route, flush=True)
