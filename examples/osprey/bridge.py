"""Copies the routing topics to Osprey's input topic, in the envelope that Osprey reads.

python bridge.py 127.0.0.1:9092 [PREFIX]
"""

import asyncio
import json
import sys

from aiokafka import AIOKafkaConsumer, AIOKafkaProducer

OSPREY_TOPIC = "osprey.actions_input"


def as_action(record: dict) -> dict:
    return {
        "send_time": record["decided_at"],
        "data": {
            # A redelivery repeats the decision_id, and so the action_id.
            "action_id": int(record["decision_id"][:15], 16),
            "action_name": f"ccc_{record['route']}",
            "data": record,
        },
    }


async def bridge(broker: str, prefix: str = "ccc") -> None:
    consumer = AIOKafkaConsumer(
        *(f"{prefix}.{route}" for route in ("review-thread", "review-post", "allow")),
        bootstrap_servers=broker,
        group_id=f"{prefix}-to-osprey",
        auto_offset_reset="earliest",
        enable_auto_commit=False,
    )
    async with consumer, AIOKafkaProducer(bootstrap_servers=broker, acks="all") as producer:
        while True:
            batches = await consumer.getmany(timeout_ms=1000, max_records=500)
            sent = []
            for message in (message for batch in batches.values() for message in batch):
                action = json.dumps(as_action(json.loads(message.value)), ensure_ascii=False)
                sent.append(await producer.send(OSPREY_TOPIC, action.encode(), message.key))
            if sent:
                await asyncio.gather(*sent)
                await consumer.commit()


if __name__ == "__main__":
    asyncio.run(bridge(*sys.argv[1:]))
