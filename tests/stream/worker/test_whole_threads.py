import json

from ccc_core import Router
from ccc_stream.demo import SAMPLE_THREADS
from tests.support.events import appeal


def test_heat_and_a_pile_on_outlast_the_loss_of_a_workers_disk(forum):
    events = [json.loads(line) for line in SAMPLE_THREADS.read_text().splitlines()]
    events.append(appeal("b3", thread="bikes", metadata={"reason": "It was a joke."}))
    first = forum.worker(multilingual_model="none")
    forum.publish(events[:-2])
    forum.settle()
    assert forum.standing()["p2"].route == "allow"
    first.stop()

    forum.worker(multilingual_model="none")  # With an empty folder.
    forum.publish(events[-2:])
    forum.settle()

    def essence(decisions):
        fields = {"route", "reason", "scores", "pile_on", "appeals", "appeal_reason"}
        return {id: each.model_dump(include=fields) for id, each in decisions.items()}

    standing = forum.standing()
    assert [standing[id].reason for id in ("p2", "p3", "p4")] == ["pile_on"] * 3
    assert standing["b3"].appeals == 1
    assert essence(standing) == essence(Router().route(events))
