"""Days of quiet in seconds, in which the cleaner gets at the markers that close segments."""

import struct
from contextlib import closing, suppress

from tests.kafka.cluster import kafka_cluster
from tests.support import TINY_BUNDLE, eventually
from tests.support.events import chains, comment, delete
from tests.support.forum import Forum

SECRET = "my address is 12 Elm Street"
FORGETFUL = {"log.cleaner.delete.retention.ms": 6000, "producer.id.expiration.ms": 12_000}
# A batch's offset, length, attributes and count of records.
HEADER, CONTROL = struct.Struct(">qi9xh34xi"), 0x20


def segments(cluster, forum):
    (broker,) = cluster.nodes
    while True:
        with suppress(FileNotFoundError):  # The cleaner is swapping one.
            files = broker.data.glob(f"{forum.names.changelog}-0/*.log")
            return [file.read_bytes() for file in files]


def markers(cluster, forum):
    """How many records each of the changelog's control batches has, by offset."""
    found = {}
    for segment in segments(cluster, forum):
        place = 0
        while place + HEADER.size <= len(segment):
            offset, length, attributes, records = HEADER.unpack_from(segment, place)
            if attributes & CONTROL:
                found[offset] = records
            place += 12 + length
    return found


def test_a_quiet_worker_leaves_no_empty_markers_and_restarts_on_a_log_that_has_them(tmp_path):
    with (
        kafka_cluster(properties=FORGETFUL) as cluster,
        closing(Forum(cluster.address, tmp_path)) as forum,
    ):
        forum.settings |= {"erase_hours": 8 / 3600, "partitions": 1}
        forum.create_topics()
        first = forum.worker(model=TINY_BUNDLE)
        forum.publish([*chains(5, depth=1), comment("secret", text=SECRET)])
        forum.settle()
        forum.publish([delete("secret")])
        forum.settle()
        assert first.stop() == 0

        # After a restart, its markers follow no record of the same producer's epoch.
        before = max(markers(cluster, forum))
        second = forum.worker(model=TINY_BUNDLE).ready()
        idle = eventually(lambda: {at for at in markers(cluster, forum) if at > before})
        eventually(lambda: not any(map(markers(cluster, forum).get, idle)))
        assert all(markers(cluster, forum).values())
        assert SECRET.encode() not in b"".join(segments(cluster, forum))
        assert second.stop() == 0

        forum.alteration = "mark_as_the_fence"
        third = forum.worker(model=TINY_BUNDLE).ready()
        eventually(lambda: not all(markers(cluster, forum).values()))
        assert third.stop() == 0

        forum.alteration = None
        forum.worker(model=TINY_BUNDLE).ready()
        replies = chains(5, depth=2, start=1)
        forum.publish(replies)
        forum.settle()
        standing = forum.standing()
        assert {standing[reply["id"]].context.status for reply in replies} == {"found"}


def test_a_worker_ends_a_transaction_whose_markers_the_broker_lost(tmp_path):
    def without_last_batch(segment):
        place = 0
        while (end := place + 12 + HEADER.unpack_from(segment, place)[1]) < len(segment):
            place = end
        assert HEADER.unpack_from(segment, place)[2] & CONTROL
        return segment[:place]

    with kafka_cluster() as cluster, closing(Forum(cluster.address, tmp_path)) as forum:
        forum.settings |= {"partitions": 1}
        (broker,) = cluster.nodes
        first = forum.create_topics().worker(model=TINY_BUNDLE, toxicity_threshold=0).ready()
        eventually(lambda: markers(cluster, forum))  # Of the first closing of segments.
        forum.publish([comment("parent")])
        forum.settle()
        assert first.stop() == 0
        broker.kill()
        for topic in (forum.names.changelog, forum.names.topic("review_post")):
            (file,) = broker.data.glob(f"{topic}-0/*.log")
            file.write_bytes(without_last_batch(file.read_bytes()))
        broker.start().ready()

        second = forum.worker(model=TINY_BUNDLE).ready()
        assert forum.standing().keys() == {"parent"} and "hangs" in second.log
        forum.publish([comment("reply", "parent")])
        forum.settle()
        assert forum.standing()["reply"].context.status == "found"
