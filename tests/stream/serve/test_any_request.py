"""Whatever a client sends, it gets scores or a refusal that names its fault, and never a 500."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ccc_core.text.spans import sentences
from tests.stream.serve.servers import ANALYZE, MODERATIONS, SUGGEST, analysis
from tests.support.effort import examples
from tests.support.events import comment

PATHS = [ANALYZE, SUGGEST, "/v1/check"]

PIECES = [
    "<p>",
    "<blockquote>",
    "</blockquote>",
    "&#0;",
    "\ud83d",
    "🌻",
    ". ",
    "\n",
    "\0",
    "a",
    '"',
]
TEXT = st.lists(st.sampled_from(PIECES), max_size=8).map("".join) | st.text(max_size=20)
JUNK = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=3),
    max_leaves=5,
)


def mostly(strategy):
    return st.integers(0, 11).flatmap(lambda die: JUNK if die == 11 else strategy)


def message(required=None, **optional):
    spoil = lambda fields: {name: mostly(each) for name, each in fields.items()}  # noqa: E731
    return st.fixed_dictionaries(spoil(required or {}), optional=spoil(optional))


ENTRY = message({"text": TEXT}, type=st.sampled_from(["HTML", "PLAIN_TEXT"]))
NAMES = st.sampled_from(["TOXICITY", "SEVERE_TOXICITY", "TOXICITY_IN_CONTEXT", "SPAM", "OBSCENE"])
PARAMETERS = message(scoreThreshold=st.floats(0, 1), scoreType=st.just("PROBABILITY"))
REQUEST = message(
    {"comment": ENTRY, "requestedAttributes": st.dictionaries(NAMES, PARAMETERS, min_size=1)},
    context=message(entries=st.lists(ENTRY), articleAndParentComment=message(article=ENTRY)),
    attributeScores=st.dictionaries(NAMES, message(summaryScore=message(value=st.floats()))),
    languages=st.lists(st.just("en") | TEXT, max_size=2),
    spanAnnotations=st.booleans(),
    dropUnsupportedAttributes=st.booleans(),
    clientToken=TEXT,
)
ID = st.sampled_from("abc")
EVENT = message(
    {"id": ID, "thread_id": st.sampled_from("tu"), "text": TEXT},
    parent_id=ID,
    parent_text=TEXT,
    action=st.sampled_from(["create", "edit", "delete", "restore"]),
    markup=st.sampled_from(["html", "markdown"]),
    snapshot=st.booleans(),
    created_at=st.integers(0, 2**64),
    metadata=st.dictionaries(TEXT, JUNK, max_size=2),
)


def assert_answered(reply):
    assert reply.status in (200, 400, 413)
    if reply.status != 200:
        assert reply.body["error"]["code"] == reply.status
        assert reply.message


@examples(200)
@given(REQUEST)
def test_perspectives_methods(api, body):
    assert_answered(api.send(ANALYZE, body))
    assert_answered(api.send(SUGGEST, body))


@examples(150)
@given(EVENT | st.lists(mostly(EVENT), max_size=5))
def test_check(api, events):
    reply = api.check(events, "?explain=true")
    assert_answered(reply)
    if isinstance(events, list) and reply.status == 200:
        assert len(reply.body) == len(events)
        assert all(each["error"]["code"] < 500 for each in reply.body if each and "error" in each)


@examples(60)
@given(
    message(
        {
            "input": TEXT
            | st.lists(TEXT)
            | st.lists(message({"type": st.just("text"), "text": TEXT}))
        },
        model=TEXT,
        parent_text=TEXT,
        community=TEXT,
    )
)
def test_moderations(api, body):
    reply = api.send(MODERATIONS, body)
    assert reply.status == 200 or (reply.status == 400 and reply.message)


@given(st.sampled_from(PATHS), st.integers(0, 170), st.integers(0, 5), st.binary(max_size=5))
def test_damaged_bytes(api, path, start, length, patch):
    body = json.dumps(analysis("Hi") | comment("a", text="Hi")).encode()
    assert_answered(api.send(path, body[:start] + patch + body[start + length :]))


@pytest.mark.parametrize("path", PATHS)
def test_bodies_that_are_no_request(api, path):
    deep = [b'{"metadata": ' + b"[" * depth + b"]" * depth + b"}" for depth in (300, 5000)]
    for body in (b"", b"null", b"7", b"\xff", b'"\\' * 100_000, b"a" * 200_000, *deep):
        assert api.send(path, body).status in (400, 413)
    assert api.send(path, b"not zipped at all", {"Content-Encoding": "gzip"}).status == 400


@given(TEXT.filter(lambda text: "\ud83d" not in text))
def test_spans_cover_a_text_as_javascript_counts_it(text):
    units, spans = text.encode("utf-16-le"), sentences(text)
    assert "".join(span.text for span in spans) == text
    assert all(units[2 * s.begin : 2 * s.end].decode("utf-16-le") == s.text for s in spans)
