"""All posts here are model-written."""

from unittest import mock

from ccc_core import Policy, Router
from ccc_core.model.sentence_reader import SentenceReader
from tests.support.events import by, delete, report
from tests.support.scorers import KeywordScorer, MoodScorer

OPENING = "The second paragraph needs a better source."
QUARREL = [
    "No, it does not. Did you even read it?",
    "I did read it. You are the one who keeps ignoring what I said.",
    "That is not what you said, and you know it. Stop twisting the facts.",
]
TALK = [
    "Thanks, I think you may be right. I added a link.",
    "That helps, but I would also cite the report.",
    "Good idea, I can do that tomorrow.",
]


def line(*texts):
    return [by("ab"[n % 2], n, n - 1 if n else None, text=text) for n, text in enumerate(texts)]


def heats(events, scorer=None):
    return [each.scores.heat for each in Router(scorer or MoodScorer()).route(events).values()]


def heating(events, **policy):
    (calm,), (hot,) = heats(line("calm")), heats(line("sneers"))
    policy = Policy(heat_threshold=calm + (hot - calm) / 4, pile_on_authors=0, **policy)
    decisions = Router(MoodScorer(), policy).route(events)
    return {id: each.reason for id, each in decisions.items() if each.route == "review_thread"}


def test_a_quarrel_is_hotter_than_a_talk_also_at_a_reply_that_is_calm_itself(default_scorer):
    quarrel, talk = (
        heats(line(OPENING, *each, "Okay."), default_scorer) for each in (QUARREL, TALK)
    )
    assert quarrel[0] == talk[0] < quarrel[3]
    assert all(hot > 2 * calm for hot, calm in zip(quarrel[2:], talk[2:], strict=True))


def test_heat_has_no_ancestor_read_again(default_scorer):
    with mock.patch.object(SentenceReader, "read", autospec=True, wraps=None) as read:
        read.side_effect = lambda _, text, parent: MoodScorer().read(text, parent)
        assert None not in heats(line(OPENING, *QUARREL), default_scorer)
    assert [call.args[1] for call in read.call_args_list] == [OPENING, *QUARREL]


def test_heat_is_of_one_line_and_follows_its_edits_and_deletes():
    calm, hot, reply = (
        line("calm", "calm"),
        line("calm", "sneers"),
        by("c", "reply", 1, text="calm"),
    )
    usual = heats([*calm, reply])[-1]
    assert heats([*hot, reply])[-1] > usual
    assert heats([*calm, by("d", "aside", 0, text="toxic"), reply])[-1] == usual
    assert heats([*hot, calm[1] | {"action": "edit"}, reply])[-1] == usual
    assert heats([*hot, delete(1), reply])[-1] == heats([reply])[0]


def test_an_older_model_gives_no_heat():
    assert heats(line("calm", "toxic"), KeywordScorer()) == [None, None]


def test_a_heating_exchange_goes_to_thread_review_once():
    events = line("calm", "calm", "sneers", "sneers", "calm", "sneers")
    events += [by("c", "beside", 1, text="sneers"), report(2), events[2] | {"action": "edit"}]
    assert heating(events[:-2]) == {"2": "thread_heating"}
    assert heating(events) == {"2": "thread_heating"}
    assert not [each for each in Router(MoodScorer()).route(events[:-2]).values() if each.text]


def test_an_exchange_that_heats_with_an_insult_comes_with_its_thread():
    assert heating(line("calm", "toxic", "sneers")) == {"1": "toxic"}


def test_another_quarrel_in_the_thread_has_a_review_of_its_own():
    other = [by("c", "c", 0, text="calm"), by("d", "d", "c", text="sneers")]
    assert heating([*line("calm", "sneers"), *other]).keys() == {"1", "d"}


def test_a_rule_sees_heat():
    rules = [{"name": "hot", "when": "scores.heat > 0.0", "route": "review_post"}]
    decisions = Router(MoodScorer(), Policy(rules=rules)).route(line("calm", "calm"))
    assert [(each.reason, each.failed_rules) for each in decisions.values()] == [("rule", ())] * 2
