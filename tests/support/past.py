"""The past of made-up forums, from the model-written lines."""

import json
import random
from datetime import UTC, datetime, timedelta

from ccc_core import formats
from ccc_core.learning.history import read_past
from ccc_core.learning.labels import Label
from tests.support import ROOT

START = datetime(2026, 3, 1, tzinfo=UTC)
# It has no place for swearing, which the model lets pass.
STRICT = {"calm_posts": False, "game_talk": False, "friendly_swearing": True, "slang_abuse": True}
# It shrugs off insults and threats, and removes only adverts.
LENIENT = {"calm_posts": False, "personal_abuse": False, "threats": False, "adverts": True}


def written(name, part="train"):
    lines = (ROOT / f"export/ccc_export/written/{part}/{name}.txt").read_text().splitlines()
    return [line for line in lines if line and not line.startswith("#") and "{" not in line]


def forum(line, each=60, **more):
    """`line` says which kinds of post are removed. A thread has four posts, an hour apart."""
    posts = [(text, removed) for kind, removed in line.items() for text in written(kind)[:each]]
    random.Random(0).shuffle(posts)
    prefix = more.get("community", "")
    return [
        {
            "id": f"{prefix}{n}",
            "thread_id": f"{prefix}{n // 4}",
            "parent_id": f"{prefix}{n - 1}" if n % 4 else None,
            "text": text,
            "created_at": (START + timedelta(hours=n)).isoformat(),
            "metadata": {"removed": removed},
            **more,
        }
        for n, (text, removed) in enumerate(posts)
    ]


def past_of(events, label=None, **reading):
    lines = enumerate((json.dumps(event).encode() for event in events), 1)
    return read_past(lines, formats.reader(**reading), Label.parse(label))


def save(path, events):
    path.write_text("".join(f"{json.dumps(event)}\n" for event in events))
    return path
