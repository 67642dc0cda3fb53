import pytest
from hypothesis import given
from hypothesis import strategies as st

from ccc_core.markup import read_post
from ccc_core.text.sentences import sentence_spans

FRAGMENTS = [*".!?…。\"“”')> \t\n\r\xa0🌻", "\n\n", "Dr.", "e.g.", "word", "Two words", "語"]
TEXT = st.lists(st.sampled_from(FRAGMENTS) | st.characters(codec="utf-8"), max_size=30).map("".join)


@pytest.mark.parametrize(
    "marked",
    [
        "It is late. |Go home! |Will you?",
        "Ask Dr. Lee, e.g. on Monday. |It costs 3.50 at example.org today.",
        'He wrote "I hate you. Go away." |What can I do?',
        "Well then... |maybe not",
        "It is late.|Go home now.",
        "This line was\nonly wrapped\n|This one is new\n\n|and so is this",
        "You. Are. Dumb. |That is all.",
        "今日は 晴れ。|明日は 雨。",
    ],
)
def test_sentences_end_where_a_reader_would_end_them(marked):
    text = marked.replace("|", "")
    expected = [each.strip() for each in marked.split("|")]
    assert [text[start:end] for start, end in sentence_spans(text)] == expected


@given(TEXT)
def test_spans_are_ordered_in_range_and_lose_only_blanks(text):
    spans = sentence_spans(text)
    edges = [0, *(edge for span in spans for edge in span), len(text)]
    assert edges == sorted(edges)
    sentences = [text[start:end] for start, end in spans]
    assert all(each and each == each.strip() for each in sentences)
    assert "".join("".join(sentences).split()) == "".join(text.split())


def test_a_span_of_the_authors_words_is_found_among_the_quotes():
    post = read_post("> Go away. 🌻\n>\n> Now.\n\n🌻 No.\n\n> Go away.\n\nGo away.", "markdown")
    first, last = post.in_whole(sentence_spans(post.own))
    assert post.whole[slice(*first)] == "🌻 No."
    assert last == (len(post.whole) - len("Go away."), len(post.whole))


def test_with_no_quote_a_span_stays_where_it_is():
    assert read_post("> As typed. Yes.", "plain").in_whole([(12, 16)]) == ((12, 16),)


@pytest.mark.parametrize("markup", ["markdown", "html", "bbcode"])
@given(st.lists(st.tuples(st.booleans(), TEXT), max_size=4))
def test_each_of_the_authors_characters_is_found_in_the_whole_post(markup, passages):
    quote = {"markdown": "> {}", "html": "<blockquote>{}</blockquote>"}.get(
        markup, "[quote]{}[/quote]"
    )
    source = "\n\n".join(quote.format(text) if quoted else text for quoted, text in passages)
    post = read_post(source, markup)
    spans = post.in_whole((at, at + 1) for at in range(len(post.own)))
    assert "".join(post.whole[start:end] for start, end in spans) == post.own
