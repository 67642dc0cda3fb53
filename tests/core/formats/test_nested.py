"""Replies inside their parent's record, under a field map."""

import json

import pytest

from ccc_core import Router, reader
from ccc_core.formats import split_record
from tests.support.scorers import KeywordScorer
from tests.support.sources import CASES, events_of

TREE = {"a": ("t", None), "b": ("t", "a"), "c": ("t", "b"), "d": ("t", "a")}


def post(id, **more):
    return {"id": id, "body": "Hello", **more}


def placed(record, field_map="text=body"):
    decisions = Router(KeywordScorer()).route([record], reader("ccc", field_map))
    return {id: (each.thread_id, each.parent_id) for id, each in decisions.items()}


def test_a_hacker_news_item_gives_all_of_its_posts():
    events = events_of(CASES / "nested-replies.json", "ccc", "thread_id=story_id", "html")
    assert [each.id[-1] for each in events] == list("123456")
    assert [each.parent_id[-1] for each in events[1:]] == list("11335")


@pytest.mark.parametrize(
    "holding",
    [
        lambda *posts: {"replies": posts},
        lambda *posts: {"replies": {"count": 2, "data": posts}},
        lambda *posts: {"comments": {"edges": [{"node": each} for each in posts]}},
        lambda *posts: {"children": {each["id"]: each for each in posts}},
    ],
)
def test_a_reply_takes_its_parent_and_thread_from_where_it_lies(holding):
    replies = holding(post("b", **holding(post("c"))), post("d"))
    assert placed(post("a", story={"id": "t"}, **replies), "text=body,thread_id=story.id") == TREE
    assert placed(post("a", **replies)) == {id: ("a", parent) for id, (_, parent) in TREE.items()}


def test_a_tree_with_no_replies_is_a_thread_too():
    assert placed(post("a", replies=[])) == {"a": ("a", None)}


def test_under_another_key_only_what_names_its_parent_is_a_reply():
    others = {"poll": [post("1")], "quoted": post("q"), "metadata": {"replies": [post("m")]}}
    record = post("a", thread_id="t", kids=[7], antworten=[post("b", parent_id="a")], **others)
    assert placed(record).keys() == {"a", "b"}


def test_a_deleted_reply_does_not_hide_those_under_it():
    gone = {"id": "b", "deleted": True, "replies": [post("c")]}
    assert placed(post("a", thread_id="t", replies=[gone])) == {"a": TREE["a"], "c": TREE["c"]}


def test_a_deep_tree_is_split_once_though_a_publisher_and_a_worker_both_try():
    record, read = b"", reader("ccc", "text=body")
    for number in range(400):
        start = json.dumps(post(f"p{number}", thread_id="t"))[:-1].encode()
        record = b'%s, "replies": [%s]}' % (start, record)
    records = split_record(record, read)
    assert len(records) == 400
    assert all(split_record(each, read) == [each] for each in records)
