import pytest

from ccc_core import Policy, Router, reader
from ccc_core.errors import BadRecord
from ccc_core.markup import read_post
from tests.support.scorers import KeywordScorer
from tests.support.sources import parsed, samples

POST, COMMENT, REPLY = samples("lemmy")


def routed(*documents):
    return Router(KeywordScorer(), Policy(review_budget=1)).route(documents, reader("lemmy"))


def changed(view, **changes):
    kind = "comment" if "comment" in view else "post"
    return view | {kind: view[kind] | changes}


@pytest.mark.parametrize(
    "documents",
    [
        [{"comments": [COMMENT, REPLY], "posts": [POST]}],
        [{"post_view": POST}, {"comment_view": COMMENT}, {"comment_view": REPLY}],
        [POST["post"], COMMENT["comment"], REPLY["comment"]],
    ],
)
def test_the_path_gives_the_parent_and_a_post_may_share_a_comment_s_number(documents):
    reply = routed(*documents)["comment:9"]
    assert reply.thread_id == "post:7"
    assert [(each.id, each.text) for each in reply.context.ancestors] == [
        ("comment:7", "Take the canal path, past the café."),
        ("post:7", "Best route to the coast?\n\nI have two days for it."),
    ]


def test_names_from_another_server_have_its_host():
    event = parsed("lemmy", COMMENT)
    assert (event.community, event.metadata) == (
        "cycling",
        {"author": "bob@far.example", "url": "https://far.example/comment/512", "native_id": "7"},
    )
    assert parsed("lemmy", REPLY).metadata["author"] == "ann"


def test_a_table_s_row_may_be_all_text_and_have_the_newer_names():
    row = {"id": "9", "post_id": "7", "creator_id": "31", "content": "Hi", "path": "0.7.9"}
    row |= {"removed": "f", "deleted": "f", "published_at": "2026-12-01 10:02:00+00"}
    event = parsed("lemmy", row | {"updated_at": ""})
    assert (event.action, event.parent_id, event.created_at.minute) == ("create", "comment:7", 2)
    assert parsed("lemmy", row | {"deleted": "t", "published_at": "?"}).action == "delete"


def test_a_post_s_link_and_image_description_are_the_author_s_words():
    event = parsed("lemmy", changed(POST, url="https://a.example/x", alt_text="A map", body="> q"))
    own = read_post(event.text, event.markup).own
    assert "A map" in own and "https://a.example/x" in own


def test_a_removal_neither_withdraws_a_post_nor_edits_it():
    removed = changed(COMMENT, removed=True, content="")
    assert routed(COMMENT, removed)["comment:7"].text == COMMENT["comment"]["content"]


@pytest.mark.parametrize("view", [POST, COMMENT, REPLY])
def test_a_delete_withdraws_and_taking_it_back_does_not_escape_moderation(view):
    deleted = changed(view, deleted=True, removed=True, content="")
    assert routed(view, deleted) == {}
    assert len(routed(view, deleted, view)) == 1


def test_a_private_community_is_read_only_if_that_is_asked_for():
    view = COMMENT | {"community": COMMENT["community"] | {"visibility": "Private"}}
    assert parsed("lemmy", view) is None
    assert parsed("lemmy", view, private_messages=True).id == "comment:7"


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        (changed(COMMENT, path="7/9"), "path"),
        (COMMENT | {"comment": None}, "comment is missing"),
        (samples("discourse")[0], "looks like discourse"),
        (samples("mastodon")[0], "looks like mastodon"),
    ],
)
def test_a_bad_record_names_its_fault(document, cause):
    with pytest.raises(BadRecord, match=cause):
        parsed("lemmy", document)
