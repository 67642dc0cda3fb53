from contextlib import suppress
from itertools import permutations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ccc_core import CccError, reader
from ccc_core.errors import BadRecord
from tests.support.events import comment
from tests.support.sources import FORMATS, parsed, samples


@pytest.mark.parametrize(("written", "read"), list(permutations(("ccc", *FORMATS), 2)))
def test_a_wrong_format_names_the_missing_field_and_the_formats_on_offer(written, read):
    for document in [comment("c")] if written == "ccc" else filter(None, samples(written)):
        with pytest.raises(BadRecord, match=r"^\S+ is missing") as raised:
            parsed(read, document)
        assert "ccc, discourse, reddit, bluesky, debezium, cloudevents" in str(raised.value)


@pytest.mark.parametrize("name", FORMATS)
def test_the_message_says_which_format_would_fit(name):
    with pytest.raises(BadRecord, match=f"looks like {name}"):
        parsed("ccc", samples(name)[0])


def test_our_own_format_is_plain_text_unless_told_otherwise():
    assert parsed("ccc", comment("c")).markup == "plain"
    assert parsed("ccc", comment("c"), markup="html").markup == "html"
    assert parsed("ccc", comment("c", markup="markdown"), markup="html").markup == "markdown"


def test_a_field_map_reads_any_json():
    paths = "id=c.id, thread_id=path.0, text=c.body, action=verb, author=by.name, deleted=gone"
    document = {"c": {"id": 5, "body": "x"}, "path": [1, 4], "verb": "Updated", "by.name": "ann"}
    post = parsed("ccc", document | {"parent_id": 4, "gone": "false"}, field_map=paths)
    assert (post.id, post.thread_id, post.parent_id, post.action) == ("5", "1", "4", "edit")
    assert post.metadata == {"author": "ann", "native_id": "5"}
    assert parsed("ccc", document | {"gone": True}, field_map=paths).action == "delete"
    with pytest.raises(BadRecord, match=r"^c\.body is missing"):
        parsed("ccc", document | {"c": {"id": 5}}, field_map=paths)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["mastodon"], "the formats are ccc, discourse"),
        (["ccc", "body=text"], "cannot take 'body=text'"),
        (["ccc", "text"], "name=path pairs"),
        (["ccc", "text=a,text=b"], "once at most"),
        (["reddit", "text=body"], "its own fields"),
    ],
)
def test_settings_that_cannot_work_are_refused(arguments, cause):
    with pytest.raises(CccError, match=cause):
        reader(*arguments)


JSON = st.recursive(
    st.none() | st.booleans() | st.integers(-(2**63), 2**63) | st.floats(-1e30, 1e30) | st.text(),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(), inner, max_size=2),
    max_leaves=3,
)


def with_each_field_replaced(node, value):
    for key, child in node.items() if isinstance(node, dict) else ():
        yield node | {key: value}
        yield {other: kept for other, kept in node.items() if other != key}
        yield from (node | {key: each} for each in with_each_field_replaced(child, value))


@settings(max_examples=30)
@given(JSON)
def test_no_damaged_record_raises_what_would_stop_a_worker(value):
    for name in FORMATS:
        for document in samples(name):
            for damaged in with_each_field_replaced(document, value):
                with suppress(BadRecord):
                    post = parsed(name, damaged)
                    assert post is None or post.action == "delete" or post.thread_id
