import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ccc_stream.console.web.marks import compact, offending
from tests.stream.console.records import decision

RUDE = "You <b>fool</b> ☠️"
TEXT = f"\n 😀 Hello.{chr(10) * 9}{RUDE}{' ' * 50}Fine. Get lost.\n"


def marked(page):
    return re.findall(r"<mark>(.*?)</mark>", page.source, re.DOTALL)


def test_spans_are_marked_whatever_blanks_and_emoji_come_first(console):
    spans = [(TEXT.index(each), TEXT.index(each) + len(each)) for each in (RUDE, "Get lost.")]
    console.hear(decision("a", text=TEXT, spans=spans))
    for page in (console.moderator("/post?id=a").page, console.moderator().press("r")):
        assert marked(page) == ["You &lt;b&gt;fool&lt;/b&gt; ☠️", "Get lost."]
        assert "finds abusive are marked" in page.text


@pytest.mark.parametrize(("spans", "key"), [([], "r"), ([(0, 5)], "2")])
def test_nothing_is_marked_without_spans_or_in_a_two_step_rating(console, spans, key):
    console.hear(decision("a", spans=spans))
    page = console.moderator().press(key)
    assert "words of a." in page.text and not marked(page)


PIECES = st.sampled_from(["a", "😀", " ", " " * 30, "\n", "\n\n", "\u200b"])
OFFSETS = st.integers(-3, 80) | st.just(2**70)


@given(st.lists(PIECES).map("".join), st.lists(st.tuples(OFFSETS, OFFSETS)))
def test_no_span_changes_the_text_that_is_shown(text, spans):
    assert "".join(part for _, part in offending(text, spans)) == compact(text)
