"""What a soak left behind, read by librdkafka and RocksDB, and judged with no code of ours."""

import json
import re
import subprocess
import sys
from collections import Counter

from rocksdict import Options, Rdict

from tests.support import CCC, environment

RANK = ("withdrawn", "allow", "review_post", "review_thread")
# An edit's id holds its place in the input, which a file and a topic do not share.
OF_THE_RUN = ("revision", "decided_at", "decision_id")
TEXT = re.compile(r"Post number \d+\.")


def audit(forum, workers, history, routing, expected_records):
    """The count of each kind of error, and other figures."""
    records = [each.value() for each in forum.read(*forum.names.routing)]
    got, expected = standing(records), standing(expected_records)
    errors = Counter(missing=len(expected.keys() - got), extra=len(got.keys() - expected), wrong=0)
    read_again = 0
    for key in got.keys() & expected:
        ours, theirs = got[key], expected[key]
        if ours == theirs:
            continue
        # A repeat is joined with the thread as it is by then.
        above = {each["id"] for one in (ours, theirs) for each in one["context"]["ancestors"]}
        if history.changed & {*above, ours["parent_id"]} and (
            ours | {"context": None} == theirs | {"context": None}
        ):
            read_again += 1
        else:
            errors["wrong"] += 1
            print(json.dumps({"soak": ours, "ccc route": theirs}), file=sys.stderr)

    places = {
        "routing_topics": (forum.compacted(*forum.names.routing).values(), "comment_id"),
        "the_changelog": (forum.compacted(forum.names.changelog).values(), "id"),
        "local_caches": (local_entries(forum, workers, routing), "id"),
    }
    for place, (values, key) in places.items():
        for value in filter(None, values):
            entry, texts = json.loads(value), TEXT.findall(value.decode())
            errors[f"deleted_text_in_{place}"] += entry[key] in history.deleted and "text" in entry
            errors[f"erased_text_in_{place}"] += not history.erased_texts.isdisjoint(texts)
    errors["dead_letters"] = len(forum.read(forum.names.dead_letter))
    return errors, {
        "events": Counter(event["action"] for event in history.events),
        "deleted_posts": len(history.deleted),
        "standing_records": len(got),
        "that_show_a_later_state_of_a_changed_ancestor": read_again,
        "records_delivered": len(records),
    }


def standing(lines):
    held = {}
    for record in map(json.loads, lines):
        rank = record["revision"], RANK.index(record["route"])
        if record["comment_id"] not in held or rank >= held[record["comment_id"]][0]:
            kept = {key: value for key, value in record.items() if key not in OF_THE_RUN}
            held[record["comment_id"]] = rank, kept
    return {key: kept for key, (_, kept) in held.items() if kept["route"] != "withdrawn"}


def routed(events, routing):
    lines = "".join(f"{json.dumps(event)}\n" for event in events).encode()
    command = [*CCC, "route", "-"]
    return subprocess.check_output(command, input=lines, env=environment(**routing)).splitlines()


def local_entries(forum, workers, routing):
    """Each folder is read after a worker has owned all partitions with it."""
    for worker in workers:
        worker.stop()
    for folder in (worker.settings["state_dir"] for worker in workers):
        forum.worker(state_dir=folder, **routing).ready().stop()
        databases = list(folder.glob("*/*.db"))
        assert databases
        for path in databases:
            entries = Rdict(str(path), Options(raw_mode=True)).items()
            yield from (value for key, value in entries if key.startswith(b"c:"))
