"""Exports that are larger than one record may be, and are read message by message."""

import json
import tracemalloc

import pytest

from ccc_core import CccError, limits, reader
from ccc_core.errors import BadRecord
from ccc_core.events.parsing import parse_event
from ccc_core.formats import single_posts
from ccc_core.learning.history import read_past
from ccc_core.learning.labels import Label
from tests.support.chats import DISCORD, ROOT_TS, TELEGRAM, account, records
from tests.support.sources import CASES, events_of


@pytest.fixture
def small_limit(monkeypatch):
    monkeypatch.setattr(limits, "RECORD_BYTES", 700)


@pytest.mark.parametrize("indent", [None, 1])
@pytest.mark.parametrize(
    ("name", "export"),
    [
        ("discord", DISCORD),
        ("telegram", TELEGRAM),
        ("telegram", account(TELEGRAM | {"messages": []}, TELEGRAM, left=[TELEGRAM | {"id": 2}])),
    ],
)
def test_an_export_over_the_limit_gives_the_same_posts(saved, request, name, export, indent):
    path = saved(2 * (json.dumps(export, indent=indent) + "\n"))
    whole = events_of(path, name)
    request.getfixturevalue("small_limit")
    assert len(list(records(path))) >= 10 and events_of(path, name) == whole != []


@pytest.mark.parametrize("indent", [None, 1])
def test_in_a_large_export_a_bad_message_costs_only_itself(saved, small_limit, indent):
    good = TELEGRAM["messages"][1]
    messages = [good, good | {"text": "BAD"}, good | {"text": "x" * 2_000}, 7, good]
    content = json.dumps(TELEGRAM | {"messages": messages}, indent=indent).replace("BAD", r"\x")
    outcomes = []
    for _, value in single_posts(records(saved(content)), reader("telegram")):
        try:
            outcomes.append(parse_event(value, reader("telegram")).id)
        except BadRecord as failure:
            outcomes.append(failure.kind)
    assert outcomes == ["1001:2", "invalid_json", "over_limit", "invalid_event", "1001:2"]


@pytest.mark.parametrize("indent", [None, 1])
def test_a_large_export_that_is_cut_short_gives_its_start_and_says_so(saved, small_limit, indent):
    lines = records(saved(json.dumps(DISCORD, indent=indent)[:-60]))
    assert [next(lines) for _ in range(4)]
    with pytest.raises(CccError, match="cut short"):
        next(lines)


@pytest.mark.parametrize("indent", [None, 1])
def test_a_large_record_with_no_messages_is_still_one_dead_letter(saved, small_limit, indent):
    large = json.dumps({"id": "a", "text": "x" * 2_000, "messages": []}, indent=indent)
    (_, first), second = records(saved(large + '\n{"id":"b"}\n'))
    assert len(first) > limits.RECORD_BYTES and second == (2, b'{"id":"b"}')


@pytest.mark.parametrize("indent", [None, 1])
def test_a_large_export_is_streamed(saved, monkeypatch, indent):
    monkeypatch.setattr(limits, "RECORD_BYTES", 2**16)
    messages = [TELEGRAM["messages"][1] | {"text": "word " * 4_000}] * 250
    path = saved(account(TELEGRAM | {"messages": messages}), indent=indent)
    tracemalloc.start()
    count = sum(1 for _ in records(path))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert count == 250 and peak < path.stat().st_size / 4


@pytest.mark.parametrize(
    ("file", "label", "removed"),
    [
        ("telegram.json", "edited=*", ["1001:3"]),
        ("discord.json", "author.isBot", ["905"]),
        ("slack.json", "user=U01", [ROOT_TS]),
        ("stackexchange.xml", "Score=0", ["12"]),
    ],
)
def test_a_backtests_label_finds_a_posts_own_fields(small_limit, file, label, removed):
    past = read_past(records(CASES / file), reader(file.partition(".")[0]), Label.parse(label))
    assert [each.case.comment.id for each in past.posts if each.judgement.removed] == removed
