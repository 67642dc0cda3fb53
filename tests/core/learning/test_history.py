import io

import pytest

from ccc_core import formats
from ccc_core.errors import CccError
from ccc_core.learning.history import read_past
from ccc_core.learning.labels import Label
from ccc_core.storage.spreadsheet import write_csv
from tests.support.events import by, comment, delete, erase
from tests.support.past import past_of


def removals(past):
    return {post.case.comment.id: post.judgement and post.judgement.removed for post in past.posts}


def in_file(path, content, label=None, name="ccc"):
    path.write_text(content)
    with path.open("rb") as file:
        return read_past(formats.read_file(file), formats.reader(name), Label.parse(label))


@pytest.mark.parametrize(
    ("yes", "no"), [(True, False), (1, 0), ("TRUE", "False"), ("yes", "n"), ("1,0", 0.2)]
)
def test_a_decision_is_read_as_programs_write_it_and_none_is_unknown(yes, no):
    events = [comment("a", metadata={"removed": yes}), comment("b", removed=no), comment("c")]
    assert removals(past_of(events)) == {"a": True, "b": False, "c": None}


@pytest.mark.parametrize(
    ("label", "expected"),
    [
        ("mod.state=Spam, trash", [True, True, False, False]),
        ("mod.state=*", [True] * 3 + [False]),
    ],
)
def test_the_user_names_the_field_and_the_values_that_mean_a_removal(label, expected):
    states = "spam", "trash", "ok", None
    events = [comment(n, mod={"state": state}) for n, state in enumerate(states)]
    assert list(removals(past_of(events, label)).values()) == expected


@pytest.mark.parametrize(
    ("label", "cause"),
    [
        ("state", "line 2: state is neither true nor false.*--label state=spam"),
        ("stat", "--label stat fits no post.*fields are id, .*state"),
        ("state=gone", "--label state fits no post. Its values are False, spam"),
        ("state=", "--label takes a field"),
    ],
)
def test_a_field_that_cannot_be_read_is_named(label, cause):
    with pytest.raises(CccError, match=cause):
        past_of([comment("a", state=False), comment("b", state="spam")], label)


def test_a_removed_post_keeps_the_text_that_was_judged():
    past = past_of(
        [
            comment("edited", text="Rude.", removed=True),
            comment("edited", text="Sorry.", action="edit"),
            comment("deleted", text="Ruder.", removed=True),
            delete("deleted"),
            comment("taken down", text="Rudest."),
            delete("taken down") | {"removed": True},
            delete("before the export") | {"removed": True},
        ]
    )
    assert [post.case.post.own for post in past.posts] == ["Rude.", "Ruder.", "Rudest."]
    assert (set(removals(past).values()), past.textless) == ({True}, 1)


def test_what_its_author_deleted_or_had_erased_is_left_out():
    events = [by("ann", "a", removed=True), by("bob", "b", removed=False), by("cy", "c", "a")]
    (left,) = past_of([*events, delete("b"), erase("ann")]).posts
    assert left.case.comment.id == "c" and not left.case.context.ancestors


def test_a_reply_that_comes_first_is_read_under_its_parent():
    past = past_of([comment("b", "a", removed=True), comment("a", text="Above.")])
    assert (past.posts[0].case.parent, removals(past)) == ("Above.", {"b": True, "a": None})


def test_two_sites_that_share_an_id_keep_their_own_decisions():
    events = [comment(1, id_scope=site, removed=site == "b") for site in "ab"]
    assert removals(past_of(events)) == {"a/1": False, "b/1": True}


def test_wordpress_keeps_the_text_of_what_went_to_the_trash(tmp_path):
    comments = "".join(
        f"<comment><comment_id>{n}</comment_id><comment_content>Words {n}</comment_content>"
        f"<comment_approved>{state}</comment_approved></comment>"
        for n, state in enumerate(("1", "trash"), 1)
    )
    export = f"<rss><channel><item><post_id>9</post_id>{comments}</item></channel></rss>"
    past = in_file(tmp_path / "site.xml", export, "action=delete", "wordpress")
    assert removals(past) == {"1": False, "2": True}


def test_a_csv_files_id_column_may_have_any_name(tmp_path):
    (path := tmp_path / "posts.csv").write_text("pid,topic,body,removed\n7,t,Rude.,yes\n")
    read = formats.reader(field_map="id=pid,thread_id=topic,text=body")
    with path.open("rb") as file:
        assert removals(read_past(formats.read_file(file), read, Label())) == {"7": True}


def test_reddit_wraps_its_fields():
    things = [
        {"kind": "t1", "data": {"id": f"k{n}", "link_id": "t3_a", "body": body, "banned_by": mod}}
        for n, (body, mod) in enumerate([("Fine.", None), ("Rude.", "m"), ("[removed]", "m")])
    ]
    past = past_of(
        [{"kind": "Listing", "data": {"children": things}}], "banned_by=*", name="reddit"
    )
    assert (removals(past), past.textless) == ({"t1_k0": False, "t1_k1": True}, 1)


def test_the_consoles_export_brings_its_weights_and_loses_its_guards(tmp_path):
    header = "id", "thread_id", "text", "parent_text", "toxicity", "weight", "community"
    rows = ("a", "t", "@you =bad", "-1", 1, 1.0, "x"), ("b", "t", "Fine.", "", 0, 50.0, "")
    write_csv(file := io.StringIO(), [header, *rows])
    past = in_file(tmp_path / "verdicts.csv", file.getvalue())
    assert [post.judgement for post in past.posts] == [(True, 1), (False, 50)]
    first = past.posts[0].case
    assert (first.post.own, first.parent, past.are_verdicts) == ("@you =bad", "-1", True)


def test_bad_records_are_counted_and_a_file_of_nothing_else_is_refused():
    assert past_of([comment("a"), {"id": "b"}]).failures[0].startswith("line 2: thread_id is")
    with pytest.raises(CccError, match="holds no post; line 1: thread_id is missing"):
        past_of([{"id": "b"}])
