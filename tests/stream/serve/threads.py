"""Asks `/v1/check` about a file of events, and compares its answers with those of `ccc route`."""

import json
from collections import defaultdict

from ccc_core.records import read_record
from ccc_core.standing import standing_decisions
from tests.support import ccc


def by_thread(events):
    threads = defaultdict(list)
    for event in events:
        threads[event["thread_id"]].append(event)
    return list(threads.values())


def standing(lines):
    """Less the time, and the revision, which is an event's place in its file or its request."""
    decisions = standing_decisions(map(read_record, lines))
    return {
        id: each.model_dump(exclude={"decided_at", "revision"}) for id, each in decisions.items()
    }


def routed(events, **settings):
    lines = "".join(f"{json.dumps(event)}\n" for event in events)
    return standing(ccc("route", "-", stdin=lines, **settings).stdout.split("\n")[:-1])


def checked(api, events):
    return standing(
        json.dumps(each) for batch in by_thread(events) for each in api.check(batch).body
    )
