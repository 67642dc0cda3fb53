from datetime import UTC, datetime

import pytest

from ccc_core.errors import BadRecord
from ccc_core.markup import read_post
from tests.support.sources import CASES, events_of, parsed, samples

WRAPPED, REPLY, _ = samples("reddit")
SUBMISSION = {"id": "zz0001", "title": "Bikes &amp; *cars*", "selftext": "Why?", "author": "op"}


def event(document=REPLY, **changes):
    return parsed("reddit", document | changes)


def test_ids_get_the_prefix_that_parents_have():
    top, reply, submission = event(WRAPPED), event(), event(SUBMISSION)
    assert (submission.id, submission.thread_id, submission.parent_id) == (
        *[top.thread_id] * 2,
        None,
    )
    assert (top.parent_id, reply.parent_id, reply.id) == ("t3_zz0001", top.id, "t1_zzc002")


@pytest.mark.parametrize(
    ("given", "parent"),
    [(int("zzc001", 36), "t1_zzc001"), ("zzc001", "t1_zzc001"), (None, "t3_zz0001")],
)
def test_parents_as_some_dumps_write_them(given, parent):
    assert event(parent_id=given).parent_id == parent


def test_the_wrapper_makes_no_difference():
    assert event(WRAPPED) == event(WRAPPED["data"])
    assert event({"kind": "t3", "data": SUBMISSION}) == event(SUBMISSION)


@pytest.mark.parametrize("created", [1796119260, 1796119260.0, "1796119260"])
def test_a_time_is_a_number_or_a_string(created):
    assert event(created_utc=created).created_at == datetime(2026, 12, 1, 10, 1, tzinfo=UTC)


@pytest.mark.parametrize(
    ("edited", "action", "minute"),
    [
        (False, "create", 1),
        ("False", "create", 1),
        (0, "create", 1),
        (True, "edit", 1),
        ("True", "edit", 1),
        (1796119740.0, "edit", 9),
    ],
)
def test_edited_is_a_flag_or_a_time(edited, action, minute):
    post = event(edited=edited)
    assert (post.action, post.written_at.minute) == (action, minute)


def test_the_body_is_markdown_under_entities():
    post = event(body="&gt; theirs\n\nQ&amp;A &amp;gt; &lt;3")
    assert read_post(post.text, post.markup)[:2] == ("Q&A > <3", "theirs")


def test_a_submission_is_its_title_and_its_text():
    for selftext, text in [("Why?", "Bikes & *cars*\n\nWhy?"), ("", "Bikes & *cars*")]:
        assert read_post(event(SUBMISSION, selftext=selftext).text, "markdown").own == text


@pytest.mark.parametrize("notice", ["[deleted]", "[removed]"])
def test_a_notice_is_a_delete_unless_the_author_typed_it(notice):
    assert event(body=notice).action == "delete"
    assert event(body=notice, author_fullname="t2_a").text == notice
    assert event(body=notice, author="[deleted]", author_fullname="t2_a").action == "delete"
    typed = SUBMISSION | {"selftext": notice, "author_fullname": "t2_a"}
    assert event(typed).action == "create"
    assert event(typed, removed_by_category="moderator").action == "delete"


def test_other_things_are_skipped_and_messages_unless_asked_for():
    message = {"kind": "t4", "data": {"id": "m2", "body": "hi", "first_message_name": "t4_m1"}}
    assert event({"kind": "more", "data": {"children": []}}) is None
    assert event(message) is None
    assert event(message["data"], name="t4_m2") is None
    assert parsed("reddit", message, private_messages=True).thread_id == "t4_m1"


def test_a_listing_is_refused_rather_than_skipped():
    with pytest.raises(BadRecord, match="publish each of its children"):
        event({"kind": "Listing", "data": {"children": [WRAPPED]}})


def test_metadata():
    url = "https://www.reddit.com/comments/zz0001/_/zzc002/"
    assert event().metadata == {"author": "user2", "url": url, "native_id": "zzc002"}
    assert event(permalink="/r/x/y/").metadata["url"] == "https://www.reddit.com/r/x/y/"


def test_a_removal_by_reddit_is_a_delete_unless_the_author_typed_it():
    typed = REPLY | {"body": "[ Removed by Reddit ]", "author_fullname": "t2_a"}
    assert event(typed).text == "[ Removed by Reddit ]"
    assert event(typed, removal_reason="legal").action == "delete"


def test_a_dump_knows_what_was_deleted_later():
    assert event(_meta={"was_deleted_later": True}).action == "delete"
    assert event(_meta={"was_initially_deleted": True}).text


def test_a_comment_in_an_inbox_is_in_the_thread_that_its_address_names():
    (post,) = events_of(CASES / "reddit-inbox.jsonl", "reddit")
    assert (post.thread_id, post.parent_id) == ("t3_xx3", "t1_cc1")
