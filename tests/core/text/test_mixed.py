import pytest
from hypothesis import given
from hypothesis import strategies as st

from ccc_core.text.language import Language
from ccc_core.text.mixed import asides, only, without
from ccc_core.text.sentences import sentence_spans

ENGLISH = Language.known("en")


@pytest.mark.parametrize(
    "text",
    [
        "Pour the water out by the door and take your hat with you.",
        "We met Giovanni Battista in Buenos Aires on the way back.",
        "The file is at https://example.org/de/la/casa and nowhere else.",
    ],
)
def test_names_addresses_and_shared_words_leave_a_post_english(text):
    assert asides(text, ENGLISH) == []


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        ("今日は雨が降っています。明日は晴れるでしょう。", 2),
        ("आज बारिश हो रही है। कल धूप होगी।", 2),
        ("هل وصل القطار؟ لم يصل بعد.", 2),
    ],
)
def test_other_scripts_end_a_sentence_in_their_own_way(text, sentences):
    assert len(sentence_spans(text)) == sentences


@given(
    st.lists(st.sampled_from(["It is late. ", "¡Qué día tan largo! ", "ok\n", "你好吗。", "🙂 "]))
)
def test_parting_a_text_moves_no_offset_and_loses_no_letter(pieces):
    text = "".join(pieces)
    spans = [each.span for each in asides(text, ENGLISH)]
    parts = (each.ljust(len(text), "\n") for each in (only(text, spans), without(text, spans)))
    assert "".join(b if a == "\n" else a for a, b in zip(*parts, strict=True)) == text
