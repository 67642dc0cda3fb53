"""Topics that change under a worker: by transactions, by retention, and by an operator's hand."""

import json
import sys
from functools import partial

import confluent_kafka as kafka
import pytest
from confluent_kafka.admin import NewPartitions

from tests.kafka.watching import partitions_of
from tests.support import TINY_BUNDLE, eventually
from tests.support.delivery import assert_nothing_lost, decided
from tests.support.events import chains, comment, delete
from tests.support.release import FIRST_RELEASE, unpack_release

THREADS = 20
PARENTS, REPLIES = chains(THREADS, depth=1), chains(THREADS, depth=2, start=1)


@pytest.fixture(autouse=True)
def tiny_model(forum):
    forum.worker = partial(forum.worker, model=TINY_BUNDLE)


def route_and_stop(forum, events):
    worker = forum.worker()
    forum.publish(events)
    forum.settle()
    assert worker.stop() == 0
    return {"state_dir": worker.settings["state_dir"]}


def expire(forum, topic, partitions, before=kafka.OFFSET_END):
    """As retention does."""
    admin, cuts = forum.admin(), [kafka.TopicPartition(topic, n, before) for n in range(partitions)]
    for done in admin.delete_records(cuts).values():
        done.result()


def test_aborted_input_is_never_decided_and_an_open_transaction_is_no_lag(forum):
    topic, broker = forum.settings["input_topic"], forum.settings["broker"]
    options = {"transactional.id": topic, "transaction.timeout.ms": 600_000}
    producer = kafka.Producer({"bootstrap.servers": broker, **options})
    producer.init_transactions()

    def begin(name):
        producer.begin_transaction()
        producer.produce(topic, json.dumps(comment(name)))
        producer.flush()

    begin("committed")
    producer.commit_transaction()
    begin("aborted")
    producer.abort_transaction()
    begin("open")
    worker = forum.worker().ready()
    forum.settle()
    assert forum.standing().keys() == {"committed"}

    # The probe's silence would only grow if it hung.
    silence = [0]

    def probe_has_answered():
        silence.append(worker.metric("ccc_broker_silence_seconds"))
        return silence[-1] < silence[-2]

    eventually(probe_has_answered, 30)
    eventually(lambda: worker.metric("ccc_lag_events") == 0)
    assert "cannot measure" not in worker.log

    producer.commit_transaction()
    eventually(lambda: decided(worker) == 2)
    forum.settle()
    assert forum.standing().keys() == {"committed", "open"}


def test_partitions_that_are_added_to_the_input_are_read(forum):
    worker, admin = forum.worker(), forum.admin()
    forum.publish(PARENTS)
    forum.settle()
    # As many as our own topics have, which makes Faust assign them together.
    (added,) = admin.create_partitions([NewPartitions(forum.settings["input_topic"], 4)]).values()
    added.result()
    eventually(lambda: len(partitions_of(forum, forum.settings["input_topic"])) == 4)
    forum.publish(REPLIES, partition=3)
    assert_nothing_lost(forum, PARENTS + REPLIES)
    worker.assert_alive()


def test_input_that_retention_removed_is_reported_once_and_the_rest_is_routed(forum):
    disk = route_and_stop(forum, PARENTS)
    forum.publish([comment("gone-1"), comment("gone-2"), *REPLIES])
    expire(forum, forum.settings["input_topic"], 1, before=THREADS + 2)
    worker = forum.worker(**disk)
    assert_nothing_lost(forum, PARENTS + REPLIES)
    assert worker.log.count(f"retention removed offsets {THREADS} to {THREADS + 1}") == 1

    worker.stop()
    assert "retention" not in forum.worker(**disk).ready().log


@pytest.mark.parametrize("keep_disk", [True, False])
def test_a_changelog_that_retention_has_emptied(forum, keep_disk):
    disk = route_and_stop(forum, PARENTS)
    expire(forum, forum.names.changelog, 4)
    forum.worker(**disk if keep_disk else {})
    forum.publish(REPLIES)
    forum.settle()
    standing = forum.standing()
    statuses = {standing[reply["id"]].context.status for reply in REPLIES}
    assert statuses == {"found" if keep_disk else "missing"}


@pytest.mark.parametrize("told_by", ["its id", "its length"])
def test_topics_that_are_made_again_void_the_cache(forum, told_by):
    """The first release's folders do not hold the id."""
    disk = route_and_stop(forum, PARENTS)
    admin = forum.admin()
    ours = [name for name in admin.list_topics(timeout=30).topics if forum.names.prefix in name]
    for done in admin.delete_topics(ours).values():
        done.result()
    eventually(lambda: not set(ours) & set(admin.list_topics(timeout=30).topics))
    forum.create_topics()
    if told_by == "its id":
        route_and_stop(forum, [comment(f"new-{n}", thread=n) for n in range(10 * THREADS)])
    else:
        (label,) = disk["state_dir"].glob("*/origin.json")
        label.write_text(json.dumps(json.loads(label.read_text()) | {"changelog_id": None}))

    worker = forum.worker(**disk).ready()
    forum.publish(REPLIES)
    forum.settle()
    standing = forum.standing()
    assert {standing[reply["id"]].context.status for reply in REPLIES} == {"missing"}
    assert "discarding" in worker.log


def test_an_upgrade_from_the_first_release_loses_nothing(forum, tmp_path):
    code = unpack_release(FIRST_RELEASE, tmp_path / "release")
    variables = ["env", "--chdir", code, f"PYTHONPATH={code}:{code}/stream"]
    # In review, a reply that came first is sent again with its parent.
    reviewing = {"toxicity_threshold": 0}
    old = forum.start([*variables, sys.executable, "-m", "ccc_stream", "worker"], **reviewing)
    forum.publish([*PARENTS, comment("gone"), delete("gone"), comment("early", "late")])
    forum.settle()
    assert "ccc_fenced" not in old.get("/metrics")[1]
    backlog = chains(THREADS, depth=40, start=1)
    forum.publish(backlog)
    eventually(lambda: decided(old) > 3 * THREADS)
    old.kill()

    new = forum.worker(state_dir=old.settings["state_dir"], **reviewing)
    forum.publish([comment("gone"), comment("late")])
    assert_nothing_lost(forum, [*PARENTS, *backlog, comment("early"), comment("late")])
    assert "gone" not in forum.standing()
    assert "discarding" not in new.log
