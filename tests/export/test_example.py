import pytest

from ccc_export.data.example import Ratings, _standard_error, digest, draw_part


def test_standard_error_uses_the_sample_deviation():
    # Squares about the mean sum to 0.8, so the variance is 0.2 and the error √(0.2 / 5).
    assert _standard_error((1, 0, 0, 0, 0)) == pytest.approx(0.2)


@pytest.mark.parametrize(
    ("alone", "in_context", "delta", "sensitive", "flip"),
    [
        ((0, 0, 0, 0), (0, 0, 0, 0, 0), 0, False, False),
        ((0, 0, 0, 0), (1, 0, 0, 0, 0), -0.2, False, False),  # on the bound, 0 + 0.2
        ((1, 0, 0, 0, 0, 0), (0, 0, 0, 0, 0), 1 / 6, False, False),  # on the bound, 1/6 + 0
        ((0, 0, 0, 0), (1, 1, 0, 0, 0), -0.4, True, False),  # over 0 + 0.245
        ((1, 1, 1, 0, 0), (1, 1, 0, 0, 0), 0.2, False, True),  # under 0.245 + 0.245
        ((1, 1, 1, 1, 0), (1, 0, 0, 0, 0), 0.6, True, True),  # over 0.2 + 0.2
        ((1, 1, 0, 0), (0, 0, 0, 0, 0), 0.5, True, False),  # a tie is not toxic
        ((0.5, 0.5, 0.5), (1, 1, 1), -0.5, True, True),
        ((1,), (0,), 1, True, True),
        ((1,), (1,), 0, False, False),
    ],
)
def test_labels_match_cases_worked_by_hand(alone, in_context, delta, sensitive, flip):
    labels = Ratings(alone, in_context).labels()
    assert labels["delta"] == pytest.approx(delta)
    assert (labels["sensitivity"], labels["flip"]) == (sensitive, flip)


def test_a_posts_part_is_fixed_by_its_text():
    # Changing these would move the test posts of every existing model into training.
    assert list(map(draw_part, ("a", " A\n", "b", "c"))) == ["train", "train", "validation", "test"]


def test_a_digest_is_fixed_by_its_text():
    # Changing it would part the committed labels from their posts.
    assert digest(" A\n") == digest("a") == "ca978112ca1bbdca"
