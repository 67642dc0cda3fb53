# ruff: noqa: RUF001
"""Model-written posts in several languages, and posts in none."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ccc_core.events.languages import language_code
from ccc_core.text.language import Language, language_of


@pytest.mark.parametrize(
    ("code", "text"),
    [
        ("en", "The library should stay open later in winter."),
        ("en", "YOU ARE ALL WRONG ABOUT THIS AND YOU KNOW IT"),
        ("en", "𝐘𝐨𝐮 𝐚𝐫𝐞 𝐚 stuрid mоrоn and everyone knows it"),
        ("es", "La biblioteca debería abrir hasta más tarde en invierno."),
        (
            "fr",
            "@marc franchement tu racontes n'importe quoi https://example.org/some-english-page",
        ),
        ("de", "Die Bibliothek sollte im Winter länger geöffnet sein."),
        ("pt", "rt @user nao acredito que ele falou isso de novo kkkkkkkkkkkkkkk"),
        ("ro", "biblioteca ar trebui sa fie deschisa pana mai tarziu iarna"),
        ("tr", "Kütüphane kışın daha geç saate kadar açık kalmalı."),
        ("zh", "图书馆冬天应该开得晚一点。"),
        ("ko", "도서관은 겨울에 더 늦게까지 열어야 합니다."),
        ("ar", "يجب أن تبقى المكتبة مفتوحة لوقت متأخر في الشتاء."),
        ("ru", "Библиотека должна работать дольше зимой."),
    ],
)
def test_a_sentence_is_recognised(code, text):
    assert language_of(text) == Language.known(code)


@pytest.mark.parametrize(
    "text",
    ["", "ok", "lol", "go die", "+1", "👍👍", "¯\\_(ツ)_/¯", "https://ejemplo.es/la-casa", "42"],
)
def test_too_little_is_null_and_is_read_as_english(text):
    assert language_of(text) == Language(None, "en")


def test_a_few_foreign_words_choose_the_model_without_naming_a_language():
    assert language_of("Eres un idiota") == Language(None, "es")


@pytest.mark.parametrize(
    ("tag", "text"),
    [
        ("hi-Latn", "yaar mujhe ye bilkul samajh nahi aaya, phir se batao"),
        ("hi-Latn", "this movie bahut acchi hai but ending thodi lambi thi"),
        ("ru-Latn", "ya ne znayu, chto tebe skazat, davay zavtra"),
        ("ar-Latn", "ana mesh 3aref enta bet2ol eh ya habibi"),
    ],
)
def test_a_language_is_known_in_latin_letters(tag, text):
    language = language_of(text)
    assert (language.code, language.tag) == (tag[:2], tag)


@pytest.mark.parametrize(
    ("code", "text"),
    [("fr", "Bus en retard"), ("de", "Sehr dick, die Wurst"), ("sv", "Nu är det slut")],
)
def test_common_words_place_a_text_that_is_too_short_for_the_detectors(code, text):
    assert language_of(text).likeliest == code


@pytest.mark.parametrize("text", ["no no no", "wat?", "gg ez noob", "u mad bro", "ur dead mate"])
def test_english_slang_is_not_taken_for_another_language(text):
    assert language_of(text).likeliest == "en"


@given(st.text(st.characters(), max_size=60))
def test_any_text_has_a_code_or_none(text):
    code = language_of(text).code
    assert code is None or language_code(code) == code


@pytest.mark.parametrize(
    ("tag", "code"),
    [
        *((tag, "pt") for tag in ("pt", "PT", "pt-BR", "pt_BR.UTF-8", " pt ", "por")),
        ("zh-Hant-TW", "zh"),
        ("iw", "he"),
        *((tag, None) for tag in ("", "und", "Portuguese", "p", 7, ["pt"], "<b>")),
    ],
)
def test_a_tag_is_read_as_forums_write_it(tag, code):
    assert language_code(tag) == code
