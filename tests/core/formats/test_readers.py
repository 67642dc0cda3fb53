import json
from itertools import permutations
from pathlib import Path
from typing import get_args

import pytest

from ccc_core import CccError, formats, reader
from ccc_core.errors import BadRecord
from tests.support.events import comment
from tests.support.sources import CASES, FORMATS, parsed, samples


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
        (["usenet"], "the formats are ccc, discourse"),
        (["ccc", "body=text"], "cannot take 'body=text'"),
        (["ccc", "text"], "name=path pairs"),
        (["ccc", "text=a,text=b"], "once at most"),
        (["reddit", "text=body"], "its own fields"),
    ],
)
def test_settings_that_cannot_work_are_refused(arguments, cause):
    with pytest.raises(CccError, match=cause):
        reader(*arguments)


@pytest.mark.parametrize(
    ("document", "options"),
    [
        ({"id": 8, "title": "Seed swap"}, {}),
        (samples("reddit")[0], {"markup": "html"}),
        ({"id": "k", "link_id": "t3_a"}, {}),
    ],
)
def test_no_format_is_suggested_that_would_not_read_the_record(document, options):
    with pytest.raises(BadRecord, match="it was read as ccc; "):
        parsed("ccc", document, **options)


def test_a_record_of_many_posts_is_recognised_too():
    with pytest.raises(BadRecord, match="looks like discourse"):
        parsed("ccc", json.loads((CASES / "discourse-api.json").read_text()))


def test_every_module_that_declares_a_format_is_on_offer():
    modules = Path(formats.__file__).parent.glob("*.py")
    declared = {path.stem for path in modules if "\nFORMAT = " in path.read_text()}
    assert set(get_args(formats.FormatName)) == declared
