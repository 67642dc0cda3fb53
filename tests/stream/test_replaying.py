import asyncio
import json

from ccc_core import reader
from ccc_core.errors import BadRecord
from ccc_core.events.envelope import Source
from ccc_core.records import DeadLetter
from ccc_stream.kafka.replaying import replay
from ccc_stream.settings import ClusterSettings
from tests.support.sources import CASES


class Sent(list):
    async def partitions_for(self, topic):
        return {0}

    async def send(self, topic, value, *_, **__):
        self.append(json.loads(value)["event"]["id"])
        return asyncio.sleep(0)


def test_a_replay_under_a_mended_field_map_sends_the_nested_replies_too():
    failure, record = BadRecord("invalid_event", "no thread"), CASES / "nested-replies.json"
    letter = DeadLetter.of(failure, Source(topic="comments", offset=0), record.read_bytes())
    sent = Sent()
    asyncio.run(replay(letter, reader("ccc", "thread_id=story_id"), sent, ClusterSettings()))
    assert [id[-1] for id in sent] == list("123456")
