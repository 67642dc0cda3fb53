import json
import runpy
import time
from argparse import Namespace
from datetime import UTC, datetime, timedelta

import pytest

from tests.support import ROOT
from tests.support.fediverse import TOKEN, LemmySite
from tests.support.sites import serving
from tests.support.sources import parsed, samples

Poller = runpy.run_path(str(ROOT / "examples" / "lemmy_poller.py"))["Poller"]
POST, COMMENT, _ = samples("lemmy")


class Ingest:
    def __init__(self):
        self.taken, self.statuses = [], []

    def answer(self, method, path, headers, body):
        if self.statuses:
            return self.statuses.pop(), {}, "the cause"
        if event := parsed("lemmy", json.loads(body)):
            self.taken.append(f"{event.action} {event.id}")
        return 200, {}, None

    def after(self, poller):
        self.taken = []
        poller.poll()
        return self.taken


@pytest.fixture
def rig(tmp_path):
    with serving(LemmySite()) as lemmy, serving(Ingest()) as ingest:
        options = Namespace(lemmy=lemmy.url, ingest=ingest.url, cursor=tmp_path / "cursor")
        vars(options).update(listing="Local", hours=1, seconds=0)
        yield lemmy, ingest, lambda: Poller(options, TOKEN, "secret")


def ago(hours):
    return (datetime.now(UTC) - timedelta(hours=hours)).isoformat()


def test_it_sends_parents_first_and_then_only_what_changes(rig):
    lemmy, ingest, start = rig
    lemmy.add(POST, id=1, published="0000-01-01T00:00:00Z", featured_local=True)
    post, purged = (lemmy.add(POST, id=n, published=ago(0.5)) for n in (7, 8))
    comments = [lemmy.add(COMMENT, id=n, published=ago(0.1)) for n in range(1, 61)]
    lemmy.over_limit, poller = 2, start()
    assert ingest.after(poller) == [
        "create post:7",
        "create post:8",
        *(f"create comment:{n}" for n in range(1, 61)),
    ]
    assert ingest.after(poller) == []

    del lemmy.views["post"][purged["id"]]
    post["deleted"] = comments[0]["deleted"] = comments[1]["removed"] = True
    comments[2].update(content="Changed", updated=ago(0))
    assert ingest.after(poller) == ["delete post:7", "delete comment:1", "edit comment:3"]
    post["deleted"] = False
    assert ingest.after(poller) == ["create post:7"]


def test_an_outage_longer_than_its_window_loses_nothing(rig, tmp_path):
    lemmy, ingest, start = rig
    (tmp_path / "cursor").write_text(str(time.time() - 5 * 3600))
    for number, hours in enumerate([7, 4, 3], 1):
        lemmy.add(COMMENT, id=number, published=ago(hours))
    ingest.statuses = [503]
    with pytest.raises(OSError, match="the cause"):
        start().poll()
    assert ingest.after(start()) == ["create comment:2", "create comment:3"]
    assert ingest.after(start()) == []


@pytest.mark.parametrize(("status", "later"), [(400, ["create comment:1"]), (413, [])])
def test_a_refusal_is_told_and_holds_no_other_post_up(rig, tmp_path, capsys, status, later):
    lemmy, ingest, start = rig
    (tmp_path / "cursor").write_text(str(time.time() - 5 * 3600))
    for number in (1, 2):
        lemmy.add(COMMENT, id=number, published=ago(4))
    ingest.statuses, poller = [status], start()
    assert ingest.after(poller) == ["create comment:2"]
    assert "comment 1 was refused" in capsys.readouterr().err
    assert ingest.after(poller) == later
