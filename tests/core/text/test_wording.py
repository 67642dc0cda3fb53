import pytest

from ccc_core import limits
from ccc_core.text.sentences import sentence_spans
from ccc_core.text.wording import as_worded


@pytest.mark.parametrize(
    ("written", "worded"),
    [
        ("Thanks, @stupid_idiot.", "Thanks, @user."),
        ("Ask u/moron-42 or /u/loser", "Ask @user or @user"),
        ("#ShutUpLoser", "Shut Up Loser"),
        ("#youareanidiot", "you are an idiot"),
        ("youareanidiot", "you are an idiot"),
        ("You are an 1d10t", "You are an idiot"),
        ("You 🤡", "You :clown face:"),
        ("🤡" * 50, ":clown face:" * 3),
        ("What" + "!" * 50, "What!!!"),
    ],
)
def test_a_sentence_is_worded_as_a_reader_takes_it(written, worded):
    assert as_worded(written).split() == worded.split()


@pytest.mark.parametrize(
    "text", ["", "Emily Dickinson never saw Scunthorpe.", "A classic assessment.", "Café at nine"]
)
def test_ordinary_words_and_names_are_left_alone(text):
    assert as_worded(text) == text


def test_a_link_leaves_only_a_mark():
    assert as_worded("See https://example.org/stupid").split() == ["See", "(link)"]


@pytest.mark.parametrize(
    "unit",
    [
        *'."\n @#:a🤡\u200d\u0301\ud83d',
        *('".', "\n ", "a. ", "@a.", ":a", "! ", "a ", "www.", "👨\u200d", "🇩", "#youidiot "),
    ],
    ids=ascii,
)
def test_a_hostile_text_at_the_limit_is_split_and_worded(unit):
    text = (unit * limits.TOKENIZED_CHARS)[: limits.TOKENIZED_CHARS - 4] + " end"
    *_, last = (as_worded(text[start:end]) for start, end in sentence_spans(text))
    assert last.removesuffix(" (link)").endswith("end")
