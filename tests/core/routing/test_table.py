import re
from typing import get_args

import pytest

from ccc_core.records.decisions import REASONS_IN_WORDS, Reason
from ccc_core.routing.table import TABLE, Findings, look_up
from tests.support import ROOT

POST, THREAD = "review_post", "review_thread"
# In order: a finding, its reason, and a reply's route with no budget, outside it and within it.
ROWS = [
    ("at_risk", "self_harm", POST, POST, POST),
    ("too_long", "too_long", POST, POST, POST),
    ("piles_on", "pile_on", THREAD, THREAD, THREAD),
    ("parent_condemns", "may_be_harmful_in_context", POST, THREAD, THREAD),
    ("parent_excuses", "may_be_harmless_in_context", POST, THREAD, THREAD),
    ("abusive", "toxic", POST, POST, THREAD),
    ("sexual", "sexual", POST, POST, THREAD),
    ("spam", "spam", POST, POST, THREAD),
    ("bare_abusive_quote", "toxic_quote", POST, POST, THREAD),
    ("heating", "thread_heating", THREAD, THREAD, THREAD),
    ("fits_a_rule", "rule", POST, POST, THREAD),
    ("appealed", "appeal", THREAD, THREAD, THREAD),
    ("reported", "reported", THREAD, THREAD, THREAD),
    ("requested", "requested", THREAD, THREAD, THREAD),
    ("watched", "watchlist", POST, POST, THREAD),
    ("unread", "unsupported_language", POST, POST, THREAD),
    ("within_budget", "context_sensitive", THREAD, THREAD, THREAD),
]
REASONS = [*(row.reason for row in TABLE), "below_thresholds"]


def given(*true):
    return look_up(Findings(*(name in true for name in Findings._fields)))


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row[1])
def test_a_row_gives_its_reason_and_only_a_reply_gets_its_thread(row):
    finding, reason, *routes = row
    budgets = [], ["has_budget"], ["has_budget", "within_budget"]
    for budget, route in zip(budgets, routes, strict=True):
        assert given(finding, "is_reply", *budget) == (route, reason)
        assert given(finding, *budget) == (POST, reason)


def test_the_first_row_that_fits_wins():
    findings = [finding for finding, *_ in ROWS]
    assert [given(*findings[at:])[1] for at in range(len(ROWS) + 1)] == REASONS


def test_a_post_that_fits_no_row_is_allowed():
    assert given("is_reply", "has_budget") == ("allow", "below_thresholds")


def test_an_exemption_leaves_what_is_unread_and_what_people_ask_for():
    left = [reason for finding, reason, *_ in ROWS if given(finding, "exempt")[0] != "allow"]
    assert left == ["too_long", "appeal", "reported", "requested"]


@pytest.mark.parametrize("asks", [["rule_asks_for_thread"], ["heating", "is_reply"]])
def test_a_rule_or_heat_gets_the_thread_unless_the_author_is_at_risk(asks):
    routes = {reason: given(finding, *asks)[0] for finding, reason, *_ in ROWS}
    assert routes == dict.fromkeys(routes, THREAD) | {"self_harm": POST}


def test_every_reason_has_a_row_and_words():
    assert sorted(REASONS) == sorted(get_args(Reason))
    assert REASONS_IN_WORDS.keys() >= set(REASONS)


def test_the_docs_show_the_same_rows_in_the_same_order():
    page = (ROOT / "docs/moderation/decisions.md").read_text()
    tables = (
        [[cell.strip(" `") for cell in line.split("|")] for line in table.splitlines()]
        for table in re.findall(r"(?:^\|.*\n)+", page, re.MULTILINE)
    )
    head, _, *rows = next(table for table in tables if "reason" in table[0])
    assert [row[head.index("reason")] for row in rows] == REASONS
