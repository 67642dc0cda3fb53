import random

import pytest
import torch

from ccc_export.data.example import Example
from ccc_export.data.romanised import latin_copies, romanised
from ccc_export.data.written import Written
from ccc_export.train.lessons import by_turns
from ccc_export.train.lines import fit_lines


@pytest.mark.parametrize(
    ("text", "typed"),
    [("तुम कमरे में बात करना", "tum kamre men bat karna"), ("я хочу чай 🙂", "ya hochu chay 🙂")],
)
def test_a_copy_is_spelt_as_people_type_it(text, typed):
    assert romanised(text) == typed


def test_only_the_named_languages_are_copied_and_with_their_labels():
    posts = [
        Example(text, {"abuse": 1}, language=language)
        for text, language in (("дурак", "ru"), ("durak", "ru"), ("дурень", "uk"))
    ]
    assert latin_copies(posts, {"ru": 1}) == [posts[1]]
    assert latin_copies(posts, {"ru": 0}) == []


def test_a_language_has_the_written_lines_of_both_its_scripts():
    examples = Written("train", "hi").examples(random.Random(0))
    assert {(each.language, each.text.isascii()) for each in examples} == {
        ("hi", False),
        ("hi", True),
    }


def test_rare_abusive_posts_fill_their_share_and_both_kinds_come_by_turns():
    posts = [Example(str(n), {"abuse": n < 3}) for n in range(20)]
    epochs = [[int(each.text) for each in by_turns(posts, 5, epoch, 0.4)] for epoch in (0, 1)]
    assert epochs == [[0, 1, 3, 4, 5], [2, 0, 6, 7, 8]]
    assert by_turns(posts[3:], 5, 0, 0.4) == posts[3:8]


def test_each_language_gets_the_line_that_as_many_harmless_posts_pass():
    rows = [("es", 0, n / 100) for n in range(99)] + [("de", 0, n / 100 - 1) for n in range(99)]
    rows += [("fr", 0, 3 + n / 100) for n in range(99)]
    rows += [("es", 1, 7), *[("en", 0, 3)] * 99, *[("ja", 0, 5)] * 9]
    posts = [Example(str(logit), {"abuse": abuse}, language=each) for each, abuse, logit in rows]
    logits = {each.text: torch.tensor(float(each.text)) for each in posts}
    lines = fit_lines(lambda logit: {"abuse": logit.sigmoid()}, posts, logits, 0.1)
    assert lines == {"es": 0.89, "de": -0.11, "fr": 1.25, "*": 0.89, "en": 0}
