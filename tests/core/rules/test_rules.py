import json
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from ccc_core import CccError, Router, limits
from ccc_core.events.parsing import native
from ccc_core.model.scores import Reading, Scores
from ccc_core.records.decisions import why
from ccc_core.routing.local import live_cases
from ccc_core.routing.pipeline import Pipeline, Signs
from ccc_core.routing.policy_file import parse_policy
from ccc_core.rules.facts import domains
from tests.support import ROOT
from tests.support.events import comment, report
from tests.support.scorers import KeywordScorer

POST, THREAD, ALLOW = "review_post", "review_thread", "allow"
KINDS = ["abuse", "insult", "threat", "identity_attack", "profanity", "self_harm"]


class ToldScorer(KeywordScorer):
    """A post gives its own scores, as in `abuse=0.7`. It has none for spam."""

    def read(self, text, parent=None):
        told = {name: float(score) for name, score in re.findall(r"(\w+)=(0\.\d+)", text)}
        return Reading(Scores.named(dict.fromkeys(KINDS, 0.01) | told))


def rule(when, route=POST, name="ours", table="rules"):
    return f'[[{table}]]\nname = "{name}"\nwhen = {json.dumps(when)}\nroute = "{route}"\n'


def load(text):
    return parse_policy(text.encode(), Path("policy.toml"))


def decide(policy, text="Hello", *later, **more):
    return Router(ToldScorer(), load(policy)).route([comment("c", text=text, **more), *later])["c"]


def scored(policy, text="Hello"):
    cases, _ = live_cases([(1, json.dumps(comment("c", "p", text=text)).encode())], native)
    return Pipeline(lambda _: ToldScorer(), load(policy)).score(cases)[0]


def outcome(decision):
    return decision.route, decision.reason, decision.rule


@pytest.mark.parametrize(
    ("text", "metadata", "expected"),
    [
        ("abuse=0.3", {}, (ALLOW, "below_thresholds", None)),
        ("abuse=0.3", {"account_days": 2}, (POST, "rule", "new accounts")),
        ("abuse=0.3", {"account_days": 6.5}, (POST, "rule", "new accounts")),
        ("abuse=0.3", {"account_days": 7}, (ALLOW, "below_thresholds", None)),
        ("abuse=0.6", {"account_days": 2}, (POST, "toxic", "new accounts")),
        ("abuse=0.6", {"trust_level": 3}, (ALLOW, "below_thresholds", "trusted users")),
        ("abuse=0.95", {"trust_level": 3}, (POST, "toxic", None)),
        ("See https://BIT.ly/x", {"trust_level": 3}, (POST, "rule", "link spam")),
        ("She lives at 12 Elm Street", {}, (THREAD, "rule", "doxxing")),
        ("Call me on 415-555-0132", {}, (ALLOW, "below_thresholds", None)),
    ],
)
def test_the_rules_of_the_docs_work(text, metadata, expected):
    page = (ROOT / "docs/moderation/policy.md").read_text()
    policy = "\n".join(re.findall(r"```toml\n(.*?)```", page, re.DOTALL))
    decision = decide(policy, text, metadata=metadata)
    assert (outcome(decision), decision.failed_rules) == (expected, ())


@pytest.mark.parametrize(
    "when",
    [
        "scores.abuse > 0 && scores.abuse != 1 && reports == 1.0 && reports < 1.5",
        "scores.attributes.insult == 0.4 && !has(scores.attributes.spam) && !has(scores.heat)",
        "community == 'KIDS' && community in ['Kids'] && language == 'en'",
        "text.matches('(?i)ÜBER.*end') && text.lowerAscii().contains('end')",
        "metadata.huge > 1 && metadata.a.b[0] == 2.0 && metadata.note.endsWith('end')",
        "size(domains) == 12 && domains[11] == 'site11.example'",
        "domains.filter(d, d.matches('^site1')).map(d, size(d)) == [13, 14, 14]",
    ],
)
def test_what_a_rule_sees(when):
    links = "".join(f"[x](https://site{n}.example/)" for n in range(12))
    metadata = {"huge": 2**64 - 1, "a": {"b": [2]}, "note": "\0end", "none": None}
    event = {"community": "kidS", "language": "en", "metadata": metadata, "markup": "markdown"}
    assert decide(rule(when), f"insult=0.4 über END {links}", report("c"), **event).rule == "ours"


def test_a_nul_does_not_end_the_text():
    assert decide(rule("text.contains('casino')"), "a\0 casino").rule == "ours"


def test_domains_are_what_a_browser_would_open():
    text = r"""(https://good.example@WWW.Bad.example.:80/a@b), www.plain.example, a@www.no.example
    HTTP:\\b%61ck.example\x https://ｗide。example http://localhost notes.txt https://bad.example"""  # noqa: RUF001
    assert domains(text) == ["bad.example", "plain.example", "back.example", "wide.example"]


def test_review_wins_over_exemption_and_the_thread_over_the_post():
    rules = [
        rule("true", route, name)
        for name, route in zip("abcd", [ALLOW, POST, THREAD, THREAD], strict=True)
    ]
    assert [decide("".join(rules[:count])).rule for count in (1, 2, 3, 4)] == list("abcc")
    assert outcome(decide("".join(rules), "abuse=0.9")) == (THREAD, "toxic", "c")
    assert why(decide(rules[0])) == "Nothing to review. Exempt by the rule “a”."


def test_a_community_adds_rules_and_replaces_those_of_the_same_name():
    policy = rule("text == 'a'", name="a") + rule("text in ['b', 'c']", name="b")
    policy += rule("false", name="a", table="communities.kids.rules")
    policy += rule("text == 'c'", name="c", table="communities.kids.rules")
    named = [
        [decide(policy, text, community=each).rule for text in "abc"] for each in ("x", "kids")
    ]
    assert named == [["a", "b", "b"], [None, "b", "c"]]
    assert load(policy).name != load(policy.replace("false", "true")).name


@pytest.mark.parametrize(
    ("text", "reason", "names"),
    [
        ("abuse=0.9 threat=0.6", "toxic", ["attributes.threat"]),
        ("threat=0.3", "toxic", ["attributes.threat"]),
        ("self_harm=0.6", "self_harm", ["attributes.self_harm"]),
        ("in_context=0.9", "may_be_harmful_in_context", ["attributes.threat", "in_context"]),
        ("> abuse=0.9 threat=0.9\n\nlol", "toxic_quote", ["attributes.threat"]),
    ],
)
def test_only_a_rule_that_names_a_grave_thing_exempts_it(text, reason, names):
    def under(read):
        when = " && ".join(["true", *(f"scores.{name} < 1" for name in read)])
        return decide("threat_threshold = 0.3\n" + rule(when, ALLOW), text, markup="markdown")

    assert outcome(under(["abuse", *names[:-1]]))[1:] == (reason, None)
    assert outcome(under(names)) == (ALLOW, "below_thresholds", "ours")


def test_an_exemption_does_not_silence_a_report_but_keeps_a_post_out_of_a_pile_on():
    assert outcome(decide(rule("true", ALLOW), "abuse=0.9", report("c"))) == (
        POST,
        "reported",
        None,
    )
    decision = scored(rule("true", ALLOW)).given(Signs(0.9, heating=True, pile_on="p"))
    assert (decision.route, decision.rule, decision.pile_on) == (ALLOW, "ours", None)


@pytest.mark.parametrize("when", ["metadata.days < 7", "scores.attributes.spam < 1", "metadata.a"])
def test_a_rule_that_fails_does_not_fit_and_the_others_go_on(when):
    decision = decide(rule(when, THREAD, "bad") + rule("true"), metadata={"a": "too many"})
    assert (decision.rule, decision.failed_rules) == ("ours", ("bad",))
    assert "bad" not in decision.model_dump_json()


def test_a_rule_on_heat_waits_for_it_and_each_failure_counts_once():
    policy = rule("scores.heat > 0.5", THREAD, "hot") + rule("metadata.a", name="bad")
    post = scored(policy + rule("scores.heat > metadata.a", name="bad heat"))
    decisions = post.decision, post.given(Signs(0.1)), post.given(Signs(0.9))
    assert [(each.rule, each.failed_rules) for each in decisions] == [
        (None, ("bad",)),
        (None, ("bad", "bad heat")),
        ("hot", ("bad", "bad heat")),
    ]
    assert post.rules.reads_heat and not load(rule("text == 'scores.heat'")).reads_heat


@pytest.mark.parametrize(
    "when", ["size(domains.filter(d, true)) == 0", "domains.all(a, [1, 2, 3].all(n, size(a) > n))"]
)
def test_too_many_links_stop_a_rule_and_gain_their_author_nothing(when):
    text = " ".join(f"www.s{n}.example" for n in range(limits.TEXT_CHARS // 20))
    stopped = [decide(rule(when, route), text) for route in (POST, ALLOW)]
    assert [(e.rule, e.failed_rules) for e in stopped] == [("ours", ("ours",)), (None, ("ours",))]


def test_threads_may_share_a_policy():
    router = Router(ToldScorer(), load(rule("text.matches('7$') && !others_email(text)")))

    def fits(number):
        return bool(router.route([comment("c", text=str(number))])["c"].rule)

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(fits, range(200))) == [n % 10 == 7 for n in range(200)]


DOUBLING = "size([text]" + ".map(t, t + t)" * 12 + ") > 0"


@pytest.mark.parametrize(
    ("wrong", "line", "cause"),
    [
        (rule("scores.abuse >"), 3, "Syntax error.*, at column 15$"),
        (rule("reports > 1 and true"), 3, "at column 13; write && for and"),
        (rule("(reports > 1 or true)"), 3, r"at column 14; write \|\| for or"),
        (rule("score.abuse > 0.2"), 3, "undeclared reference to 'score"),
        (rule("scores.abusive > 0.2"), 3, "abusive is not one of abuse"),
        (rule("scores.exists(name, scores[name] > 0.5)"), 3, "must name each score"),
        (rule("shouts(text)"), 3, "undeclared reference to 'shouts'"),
        (rule("scores.abuse > 'high'"), 3, "no matching overload"),
        (rule("scores.abuse"), 3, "must be true or false"),
        (rule("text.matches('(a')"), 3, "wrong pattern"),
        (rule("text.matches(metadata.pattern)"), 3, "must spell out the pattern"),
        (rule("others_phone(text, 'UK')"), 3, "country's code.*'GB'"),
        (rule("text.matches('(a.*){900}')"), 3, "too long"),
        (rule("(text.matches('(a.*){900}') ? 'a' : 'b').matches('a')"), 3, "too long"),
        (rule("domains.exists(d, text.contains(d))"), 3, "too long"),
        (rule("size(text.replace('a', text)) > 0"), 3, "too long"),
        (rule(DOUBLING), 3, "too long"),
        (rule("true", name="first"), 2, "same name"),
        (rule("true", name=" "), 2, "one line of text"),
        (rule("true", name=r"two\nlines"), 2, "one line of text"),
        (rule("true", "hide"), 4, "route should be"),
        (rule("true") + "weight = 2\n", 5, "no key weight; there are name, when, route"),
        ('[[rules]]\nname = "x"\nroute = "allow"\n', 1, "when is missing"),
        (
            '[[rules]]\nname = "x"\nroute = "allow"\nwhen = """\nreports == 1 &&\nx == 2"""\n',
            4,
            "'x'",
        ),
    ],
)
@pytest.mark.parametrize("table", ["rules", "communities.kids.rules"])
def test_a_wrong_rule_is_refused_with_its_line(wrong, line, cause, table):
    first = (
        '[[rules]]\nname = "first"\nwhen = """\nreports == 1 ||\nreports == 2"""\nroute = "allow"\n'
    )
    text = (first + wrong + rule("true", name="last")).replace("[[rules]]", f"[[{table}]]")
    with pytest.raises(CccError, match=rf"policy.toml, line {6 + line}: .*{cause}"):
        load(text)


@pytest.mark.parametrize("name", ["link\u00a0spam", "family \U0001f468\u200d\U0001f467"])
def test_a_name_may_hold_what_people_paste(name):
    assert decide(rule("true", name=name)).rule == name
