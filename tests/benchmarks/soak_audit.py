"""What a soak left behind, read by librdkafka and RocksDB, and judged with no code of ours.

The records of a million events take gigabytes, so each is read once, and only a digest is kept.
"""

import hashlib
import json
import re
import subprocess
import sys
from collections import Counter
from contextlib import contextmanager
from tempfile import TemporaryFile
from typing import NamedTuple

from rocksdict import Options, Rdict

from tests.support import CCC, environment

RANK = ("withdrawn", "allow", "review_post", "review_thread")
# An edit's id holds its place in the input, which a file and a topic do not share.
OF_THE_RUN = ("revision", "decided_at", "decision_id")
TEXT = re.compile(r"Post number \d+\.")
RESTORE_SECONDS = 1800


class Digest(NamedTuple):
    context: bytes
    rest: bytes
    above: tuple[str, ...]


def audit(forum, workers, history, routing, expected_records):
    """The count of each kind of error, and other figures."""
    got = standing(each.value() for each in forum.scan(*forum.names.routing))
    expected = standing(expected_records)
    errors = Counter(missing=len(expected.keys() - got), extra=len(got.keys() - expected), wrong=0)
    read_again = 0
    for key in got.keys() & expected:
        ours, theirs = got[key], expected[key]
        if ours == theirs:
            continue
        # A repeat is joined with the thread as it is by then.
        if ours.rest == theirs.rest and history.changed & {*ours.above, *theirs.above}:
            read_again += 1
        else:
            errors["wrong"] += 1
            print(f"the record of {key} differs from that of `ccc route`", file=sys.stderr)

    places = {
        "routing_topics": (by_key(forum.scan(*forum.names.routing)), "comment_id"),
        "the_changelog": (by_key(forum.scan(forum.names.changelog)), "id"),
        "local_caches": (local_entries(forum, workers, routing), "id"),
    }
    for place, (entries, id_field) in places.items():
        # Compaction leaves the last value of each key.
        last = {key: leaks(value, id_field, history) for key, value in entries}
        errors[f"deleted_text_in_{place}"] = sum(deleted for deleted, _ in last.values())
        errors[f"erased_text_in_{place}"] = sum(erased for _, erased in last.values())
    errors["dead_letters"] = len(forum.read(forum.names.dead_letter))
    return errors, {
        "events": Counter(event["action"] for event in history.events),
        "deleted_posts": len(history.deleted),
        "standing_records": len(got),
        "that_show_a_later_state_of_a_changed_ancestor": read_again,
    }


def standing(lines):
    held = {}
    for record in map(json.loads, lines):
        rank = record["revision"], RANK.index(record["route"])
        if record["comment_id"] not in held or rank >= held[record["comment_id"]][0]:
            held[record["comment_id"]] = rank, record["route"] != "withdrawn" and digest(record)
    return {key: kept for key, (_, kept) in held.items() if kept}


def digest(record):
    def short(value):
        return hashlib.blake2b(json.dumps(value, sort_keys=True).encode(), digest_size=12).digest()

    rest = {key: value for key, value in record.items() if key not in (*OF_THE_RUN, "context")}
    above = record["parent_id"], *(each["id"] for each in record["context"]["ancestors"])
    return Digest(
        short(record["context"]), short(rest), tuple(map(sys.intern, filter(None, above)))
    )


def leaks(value, id_field, history):
    """Whether it holds the text of a deleted post, and whether it holds any erased text."""
    if not value:
        return False, False
    entry, texts = json.loads(value), TEXT.findall(value.decode())
    deleted = entry[id_field] in history.deleted and "text" in entry
    return deleted, not history.erased_texts.isdisjoint(texts)


def by_key(messages):
    return (((each.topic(), each.key()), each.value()) for each in messages)


@contextmanager
def routed_meanwhile(events, routing):
    """The lines of `ccc route`, which runs in the background until the first is asked for."""
    with TemporaryFile("w+") as source, TemporaryFile() as records:
        source.writelines(f"{json.dumps(event)}\n" for event in events)
        source.seek(0)
        command, settings = [*CCC, "route", "-"], environment(**routing)

        def lines():
            assert process.wait() == 0
            records.seek(0)
            yield from records

        with subprocess.Popen(command, stdin=source, stdout=records, env=settings) as process:
            try:
                yield lines()
            finally:
                process.kill()


def local_entries(forum, workers, routing):
    """Each folder is read after a worker has owned all partitions with it."""
    for worker in workers:
        worker.stop()
    for folder in (worker.settings["state_dir"] for worker in workers):
        forum.worker(state_dir=folder, **routing).ready(seconds=RESTORE_SECONDS).stop()
        databases = list(folder.glob("*/*.db"))
        assert databases
        for path in databases:
            entries = Rdict(str(path), Options(raw_mode=True)).items()
            yield from (((path, key), value) for key, value in entries if key.startswith(b"c:"))
