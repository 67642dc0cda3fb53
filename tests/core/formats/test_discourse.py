import pytest

from ccc_core import Policy, Router, reader
from ccc_core.markup import read_post
from tests.support.events import delete_thread, erase
from tests.support.scorers import KeywordScorer
from tests.support.sources import discourse_post, parsed

GONE = "2026-12-01T10:20:00Z"


def event(name=None, **changes):
    return parsed("discourse", discourse_post(**changes), name and {"x-discourse-event": name})


@pytest.mark.parametrize(
    ("number", "reply_to", "parent"), [(3, 2, "70:2"), (3, None, "70:1"), (1, None, None)]
)
def test_the_parent_is_a_number_within_the_topic(number, reply_to, parent):
    post = event(post_number=number, reply_to_post_number=reply_to)
    assert (post.id, post.thread_id, post.parent_id) == (f"70:{number}", "70", parent)


@pytest.mark.parametrize(
    ("name", "changes", "action"),
    [
        ("post_created", {}, "create"),
        ("post_edited", {}, "edit"),
        ("post_destroyed", {"deleted_at": None}, "delete"),
        ("post_recovered", {"deleted_at": GONE}, "restore"),
        ("post_edited", {"user_deleted": True, "raw": "(post deleted by author)"}, "delete"),
        (None, {}, "create"),
        (None, {"version": 2}, "edit"),
        (None, {"deleted_at": GONE}, "delete"),
    ],
)
def test_the_header_names_the_action_and_the_body_stands_in_for_it(name, changes, action):
    assert event(name, **changes).action == action


def test_a_retry_that_comes_hours_late_undoes_no_edit_and_no_delete():
    router = Router(KeywordScorer(), Policy(review_budget=1))
    first, edit = discourse_post(raw="first"), discourse_post(raw="new", updated_at=GONE, version=2)
    assert router.route([edit, first], reader("discourse"))["70:3"].text == "new"
    assert router.route([discourse_post(deleted_at=GONE), edit], reader("discourse")) == {}


def test_raw_is_markdown_and_cooked_is_html():
    raw = '[quote="user2, post:2, topic:70"]\ntheirs\n[/quote]\n\n**mine**'
    cooked = '<aside class="quote"><blockquote><p>theirs</p></blockquote></aside><p>mine</p>'
    for post in (event(raw=raw), event(raw=None, cooked=cooked)):
        read = read_post(post.text, post.markup)
        assert read.own == "mine" and read.quoted.endswith("theirs")


def test_the_title_is_part_of_the_first_post_only():
    post = event(post_number=1, topic_title="> *Vote* <now>", raw="Please.")
    assert read_post(post.text, post.markup).own == "> *Vote* <now>\n\nPlease."
    assert event(raw="Please.").text == "Please."


@pytest.mark.parametrize(
    ("document", "headers"),
    [
        ({"ping": "OK"}, None),
        ({"like": discourse_post()}, None),
        ({"chat_message": {}}, {"x-discourse-event": "chat_message_created"}),
        (discourse_post(post_type=3, raw=""), None),
    ],
)
def test_what_is_no_post_is_skipped(document, headers):
    assert parsed("discourse", document, headers) is None


@pytest.mark.parametrize("changes", [{"topic_archetype": "private_message"}, {"post_type": 4}])
def test_private_posts_are_left_out_unless_asked_for(changes):
    assert event(**changes) is None
    assert parsed("discourse", discourse_post(**changes), private_messages=True).id == "70:3"


def test_metadata():
    post = parsed("discourse", discourse_post(), {"x-discourse-instance": "https://forum.example"})
    url = "https://forum.example/t/70/3"
    assert post.metadata == {"author": "user3", "url": url, "native_id": "907"}


def test_a_destroyed_topic_or_user_is_an_erasure_on_that_site():
    def read(name, document):
        headers = {"x-discourse-event": name, "x-discourse-instance": "https://Forum.example/"}
        return parsed("discourse", document, headers).model_dump(exclude_defaults=True)

    site = {"id_scope": "forum.example"}
    assert read("topic_destroyed", {"topic": {"id": 70}}) == delete_thread("70", **site)
    assert read("user_destroyed", {"user": {"id": 3, "username": "u3"}}) == erase("u3", **site)


def test_the_community_is_the_category():
    assert (event().community, event(category_slug="cycling").community) == ("4", "cycling")


def test_a_closed_category_is_private_but_for_its_deletes():
    assert event(category_slug="staff") is None
    assert event("post_destroyed", category_slug="staff").action == "delete"
    assert parsed("discourse", discourse_post(), private_categories="lounge, 4") is None
    assert parsed("discourse", discourse_post(category_slug="staff"), private_messages=True)
