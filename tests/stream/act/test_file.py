"""What the file keeps, what it forgets, and that older ones open."""

import shutil
from datetime import UTC, datetime, timedelta

import pytest

from ccc_core.records.actions import Action
from ccc_core.records.verdicts import Verdict
from ccc_stream.act import authors
from ccc_stream.act.calls import Unavailable
from tests.stream.act.test_planning import EDITED, version
from tests.stream.console.records import decision, withdrawal
from tests.support import ROOT


def by(author, id="c", **changes):
    metadata = {"author": author, "url": f"https://forum.example/@{author}/1", "native_id": id}
    return decision(id, "review_post", metadata=metadata, text_digest="first", **changes)


def test_the_sweep_keeps_what_an_undo_or_a_waiting_action_needs(rig):
    act = rig.start()
    act.hear(decision("calm", "allow"), withdrawal("gone"), decision("queued"))
    act.hear(EDITED, Verdict.on(EDITED, "toxic"))
    act.hear(withdrawal("c", 3))
    act.sweep(timedelta(seconds=-1))
    assert {c for (c,) in act.db.execute("SELECT comment_id FROM standing")} == {"c", "queued"}
    assert act.judge(EDITED, "retracted") == ["restore"]


@pytest.mark.parametrize("backwards", [False, True])
def test_erased_names_leave_the_file_and_its_log_and_do_not_come_back(rig, backwards):
    act = rig.start(0.9)
    # Enough posts that pages are split, which leaves copies behind.
    posts = [by("ann_of_elm" if n % 2 else "bob_of_oak", str(n), toxicity=1) for n in range(60)]
    act.hear(*posts)
    rig.trouble = lambda _: Unavailable("down")
    act.hear(*(Verdict.on(each, "toxic") for each in posts))
    act.hear(*(withdrawal(each.comment_id) for each in posts[1::2]))
    assert b"bob_of_oak" in act.stored() and b"ann_of_elm" not in act.stored()

    rig.publish(posts[1], Verdict.on(posts[1], "retracted"))
    act.read()
    assert b"ann_of_elm" not in act.stored()
    act.restart(loses_file=True)
    act.read(backwards)
    assert b"bob_of_oak" in act.stored() and b"ann_of_elm" not in act.stored()


def test_no_name_outstays_the_cache_whose_posts_an_erasure_withdraws(rig):
    act, old = rig.start(), by("ann_of_elm", decided_at=datetime.now(UTC) - timedelta(days=31))
    assert act.hear(old, Verdict.on(old, "toxic")) == ["hide"]
    assert rig.calls[0].author == "ann_of_elm" and b"ann_of_elm" not in act.stored()
    act.restart(loses_file=True)
    act.read()
    assert b"ann_of_elm" not in act.stored()


@pytest.mark.parametrize("state", ["flagged", "held", "judged"])
def test_a_flood_of_reports_adds_no_row_and_makes_no_call(rig, state):
    def reported(times):
        return version("first", 1 + times, reports=times, toxicity=state == "held")

    act = rig.start(0.9)
    act.hear(reported(0), *[Verdict.on(reported(0), "toxic")] * (state == "judged"))
    act.hear(reported(1))
    rows = len([*act.db.iterdump()])
    assert [kind for times in range(2, 50) for kind in act.hear(reported(times))] == []
    assert len([*act.db.iterdump()]) == rows


def test_a_file_of_version_1_goes_on_where_it_was_and_mends_what_it_left_wrong(rig):
    """The release that wrote the sample left each post as its name says."""

    def post(id):
        return decision(id, "review_post", text="first", text_digest="first")

    def told():
        calls, rig.calls = rig.calls, []
        return {each.comment_id: each.action for each in calls}

    shutil.copy(ROOT / "tests/fixtures/version_1/ccc.act.sqlite3", rig.folder / "a.sqlite3")
    act = rig.start(0.9)
    with act.db:
        act.db.execute("DELETE FROM offsets")
    act.hear()
    assert all(each.native_id == f"n-{each.comment_id}" for each in rig.calls)
    assert all(each.author == f"author-of-{each.comment_id}" for each in rig.calls)
    assert told() == dict.fromkeys(("waiting", "unplanned", "edited-back"), "hide")
    assert b"author-of-erased" not in act.stored() and b"/t/erased" not in act.stored()

    act.restart()
    refused = act.db.execute("SELECT record FROM actions WHERE outcome = 'refused'").fetchall()
    replay = {"outcome": "replay"}
    act.hear(*(Action.model_validate_json(r).model_copy(update=replay) for (r,) in refused))
    assert told() == {"refused": "hide", "stuck": "restore", "erased": "restore"}

    counts = [authors.upheld(act.db, id) for id in ("hidden", "held", "restored", "erased")]
    assert counts == [1, 0, 0, None]

    cleared = "hidden", "held", "edited-back", "restored", "queued"
    act.hear(*(Verdict.on(post(id), "harmless") for id in cleared))
    assert all(each.native_id == f"n-{each.comment_id}" for each in rig.calls)
    assert told() == dict(zip(cleared, ["restore"] * 3 + ["keep"] * 2, strict=True))
