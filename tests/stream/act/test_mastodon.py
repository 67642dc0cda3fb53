import json
from functools import partial

import pytest

from ccc_stream.act.calls import Refused
from ccc_stream.act.mastodon import MastodonForum
from tests.stream import test_ingest
from tests.stream.act import telling
from tests.stream.act.running import start
from tests.stream.console import running as console
from tests.support import eventually
from tests.support.events import RUDE
from tests.support.fediverse import TOKEN, MastodonSite
from tests.support.sites import serving
from tests.support.sources import samples

STATUS = samples("mastodon")[0] | {"content": f"<p>{RUDE}</p>", "spoiler_text": "", "poll": None}
NUMBER = STATUS["id"]
tell = partial(telling.tell, MastodonForum, comment_id=NUMBER, native_id=NUMBER, url=STATUS["url"])


@pytest.fixture
def mastodon():
    with serving(MastodonSite()) as site:
        site.statuses[NUMBER] = STATUS
        yield site


def webhook(ingest, event, about, secret=test_ingest.SECRET):
    body = json.dumps(
        {"event": event, "created_at": STATUS["created_at"], "object": about}
    ).encode()
    return test_ingest.post(ingest, body, {"X-Hub-Signature": test_ingest.signature(body, secret)})


def test_from_a_webhook_through_the_console_to_a_report_and_back(forum, mastodon, visit):
    forum.worker()
    start(forum, mastodon, action_format="mastodon", action_secret=TOKEN)
    ingest, pages = test_ingest.start(forum), console.start(forum)
    assert webhook(ingest, "status.created", STATUS, secret="another")[0] == 401
    assert "skipped" in webhook(ingest, "status.created", STATUS | {"visibility": "direct"})[1]
    assert webhook(ingest, "status.created", STATUS) == (200, "published\n")
    eventually(lambda: console.depth(pages) == 1)

    moderator = visit(pages.port).open()
    assert RUDE in moderator.press("r").text and not mastodon.reports
    moderator.press("t")
    (report,) = eventually(mastodon.open_reports)
    assert report["statuses"] == [STATUS]
    assert "skipped" in webhook(ingest, "report.created", report)[1]
    moderator.press("u")
    eventually(lambda: report["action_taken"])

    theirs = mastodon.file_report("40", STATUS, "Rude")
    assert webhook(ingest, "report.created", theirs) == (200, "published\n")
    eventually(lambda: forum.standing()[NUMBER].reports == 1)


def test_a_repeat_is_harmless_even_after_a_moderator_has_dealt_with_the_report(mastodon):
    tell(mastodon, "keep", "restore", "hide", "hide")
    tell(mastodon, "hide", action_id="b")
    (report,) = mastodon.reports
    report["action_taken"] = True
    tell(mastodon, "hide", "restore")
    assert mastodon.reports == [report]
    tell(mastodon, "hide", action_id="c")
    assert len(mastodon.open_reports()) == 1


def test_an_undo_resolves_only_our_report_on_that_status_however_many_follow_it(mastodon):
    tell(mastodon, "hide")
    (ours,) = mastodon.reports
    mastodon.file_report("40", STATUS, ours["comment"])
    for digit in range(150):
        comment = ours["comment"].replace(NUMBER, f"{NUMBER}{digit}")
        mastodon.file_report(mastodon.ACCOUNT, STATUS, comment)
    del mastodon.statuses[NUMBER]
    tell(mastodon, "restore", "restore")
    assert [each for each in mastodon.reports if each["action_taken"]] == [ours]


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"native_id": None}, "no native_id"),
        ({"native_id": "1/../2", "comment_id": "1/../2"}, "no native_id"),
        ({"comment_id": "70:3"}, "no native_id"),
        ({"native_id": "1", "comment_id": "1"}, "may be deleted, or private"),
        ({"url": "https://other.example/@ann/1"}, "is another post"),
        ({"comment_id": f"other.example/{NUMBER}"}, "another site"),
        ({"token": "wrong"}, "status 401"),
    ],
)
def test_no_wrong_status_is_reported(mastodon, changes, cause):
    with pytest.raises(Refused, match=cause):
        tell(mastodon, "hide", **changes)
    assert not mastodon.reports
