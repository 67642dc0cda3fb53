import pytest

from ccc_core import CccError, Policy, Router, read_policy
from ccc_core.model.scores import Attributes, Scores
from ccc_core.records.decisions import why
from tests.support.events import comment
from tests.support.scorers import KeywordScorer

EXAMPLE = """\
review_budget = 0.1
watchlist = ["scam"]
[communities.banter]
toxicity_threshold = 0.9
[communities.kids]
watchlist = [
    "meet up",
]
"""
SITE_RULE = '[[site_rules]]\nname = "Be kind"\n'


@pytest.fixture
def load(tmp_path):
    def load(text, defaults=None):
        content = text if isinstance(text, bytes) else text.encode()
        (tmp_path / "policy.toml").write_bytes(content)
        return read_policy(tmp_path / "policy.toml", defaults)

    return load


@pytest.mark.parametrize(
    ("community", "text", "reason"),
    [
        (None, "toxic", "toxic"),
        ("unlisted", "toxic", "toxic"),
        ("banter", "toxic", "below_thresholds"),
        ("BANTER", "toxic", "below_thresholds"),
        ("banter", "a scam", "watchlist"),
        ("kids", "a scam", "below_thresholds"),
        ("kids", "let us meet up", "watchlist"),
        ("kids", "toxic, meet up", "toxic"),
        (None, "let us meet up", "below_thresholds"),
        ({"name": "banter"}, "toxic", "toxic"),
    ],
)
def test_a_community_has_its_own_rules_and_the_defaults_for_the_rest(load, community, text, reason):
    policy = load(EXAMPLE)
    decision = Router(KeywordScorer(), policy).route([comment("c", text=text, community=community)])
    assert (decision["c"].reason, decision["c"].policy) == (reason, policy.name)


def test_the_record_says_what_was_found(load):
    event = comment("c", text="> M33T\n> **UP**", markup="markdown", community="kids")
    decision = Router(KeywordScorer(), load(EXAMPLE)).route([event])["c"]
    assert (decision.route, decision.community) == ("review_post", "kids")
    assert why(decision).endswith("On the watchlist: meet up.")


@pytest.mark.parametrize("name", Attributes.model_fields)
def test_each_attribute_has_a_threshold(load, name):
    attributes = Attributes(**dict.fromkeys(Attributes.model_fields, 0.1) | {name: 0.3})
    scores = Scores(delta=0, sensitivity=0, toxicity=0.2, attributes=attributes)
    routes = [
        load(f"{name}_threshold = {limit}").route(scores, KeywordScorer(), is_reply=False)
        for limit in (0.3, 0.31)
    ]
    reason = name if name in ("sexual", "self_harm", "spam") else "toxic"
    assert routes == [("review_post", reason), ("allow", "below_thresholds")]


def test_settings_fill_in_what_the_file_leaves_out(load):
    rules = load(EXAMPLE, Policy(review_budget=0.5, sample_share=0.2)).for_community("kids")
    assert (rules.review_budget, rules.sample_share) == (0.1, 0.2)


def test_the_name_follows_the_rules_and_not_the_way_that_they_are_saved(load):
    name = load(EXAMPLE).name
    assert load("\ufeff# Ours\r\n" + EXAMPLE.replace("\n", "\r\n")).name == name
    assert load(EXAMPLE.replace("0.9", "0.8")).name != name
    assert load('label = "winter"\n' + EXAMPLE).name == name.replace("policy", "winter")


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (EXAMPLE.replace("0.9", "9"), 4, "banter.toxicity_threshold should be less than"),
        (EXAMPLE.replace("0.9", "true"), 4, "should be a valid number"),
        (EXAMPLE.replace("0.9", "nan"), 4, "should be a valid number"),
        (EXAMPLE + "self_harm_threshold = inf", 9, "should be a valid number"),
        (EXAMPLE.replace("0.9", "0,9"), 4, "not valid TOML"),
        (EXAMPLE + "review_budjet = 0.2", 9, "there is no key review_budjet"),
        (EXAMPLE + "review_budget = -1\n[communities.z]\nreview_budget = 1", 9, "greater than"),
        (EXAMPLE.replace('"meet up"', '"?!"'), 6, "has no word in it"),
        (EXAMPLE.replace('["scam"]', '"scam"'), 2, "watchlist should be a valid array"),
        (EXAMPLE + "[community.x]", 9, "there is no key community"),
        (EXAMPLE + "[communities.Kids]", 9, "kids and Kids are one"),
        (EXAMPLE + "pile_on_authors = 1", 9, "must be 2 or more"),
        (EXAMPLE + SITE_RULE * 2 + "link = 'x'", 13, "no key link; there are name, url"),
        (EXAMPLE + SITE_RULE * 10, 9, "at most 9"),
        ('site_rules = ["Be kind"]', 1, r"a table for each rule: write \[\[site_rules"),
        (EXAMPLE[:-2], 7, "not valid TOML"),
        (EXAMPLE.replace("scam", "escroquerié").encode("cp1252"), 2, "not UTF-8"),
    ],
)
def test_a_wrong_file_is_refused_with_its_line(load, text, line, cause):
    with pytest.raises(CccError, match=rf"policy.toml, line {line}\b.*{cause}"):
        load(text)
