import random
import time

import pytest

from ccc_core.markup import read_post
from ccc_core.model.scores import Attributes, Scores
from ccc_core.records.decisions import Context
from ccc_stream.console.store.assignments import HOLD_SECONDS
from tests.stream.console.records import decision, scored, withdrawal


def ids(*decisions):
    return [each.decision_id for each in decisions]


def queued(console, count):
    decisions = [decision(f"c{n}", toxicity=1 - n / count) for n in range(count)]
    console.hear(*decisions)
    return ids(*decisions)


def test_the_queue_is_ordered_by_abuse_in_context_and_filtered(console):
    banter = decision("banter", scores=scored(0.9, 0.3, toxicity=1))
    sly = decision("sly", scores=scored(0.1, 0.8), reason="may_be_harmful_in_context")
    root = decision("root", "review_post", scores=scored(0.7), above={})
    unknown = decision("unknown", scores=Scores(delta=0.3, sensitivity=0.4, toxicity=None))
    console.hear(banter, unknown, sly, root, decision("sampled", "allow", sample_weight=9))
    moderator = console.moderator()

    assert moderator.page.rows == ids(sly, root, unknown, banter)
    assert "words of sly. Thread review May be worse in its thread" in moderator.page.text
    assert moderator.open("/?route=review_thread").page.rows == ids(sly, unknown, banter)
    assert moderator.open("/?reason=toxic").page.rows == ids(root)
    assert moderator.press("r").item == root.decision_id
    assert "No waiting post matches this filter Show all 3" in moderator.press("t").text


def test_pages_hold_each_item_once_even_among_ties(console):
    routes = ["review_thread", "review_post"]
    decisions = [decision(f"c{n}", routes[n % 2], toxicity=n % 3 / 3) for n in range(170)]
    console.hear(*decisions)
    moderator = console.moderator()
    pages = [moderator.page.rows, *(moderator.press("n").rows for _ in range(3))]
    assert [len(rows) for rows in pages] == [50, 50, 50, 20] and "n" not in moderator.page.keys
    ordered = sorted(decisions, key=lambda each: -each.scores.toxicity)
    assert [row for rows in pages for row in rows] == ids(*ordered)


def test_an_item_shows_its_thread_from_the_top_its_reason_and_its_link(console):
    above = {"p": "the parent", "g": "the start"}
    url = "https://forum.example.org/t/1#2"
    console.hear(decision("a", above=above, toxicity=0.8, delta=0.5, metadata={"url": url}))
    page = console.moderator().press("r")
    assert "Earlier the start In reply to the parent The post words of a." in page.text
    assert "may be harmless in its thread. Toxic when read alone 80% Toxic in its thread 30%" in (
        page.text
    )
    assert page.keys["o"] == (url, None)


def test_a_post_that_only_its_parent_reveals_comes_first_and_says_why(console):
    kinds = Attributes(insult=0.02, threat=0.01, identity_attack=0.4, profanity=0)
    scores = Scores(delta=0, sensitivity=0, toxicity=0.03, in_context=0.9, attributes=kinds)
    found = {"reason": "may_be_harmful_in_context", "evidence": "agrees_with_abuse"}
    console.hear(decision("rude", toxicity=0.8), decision("sly", scores=scores, **found))
    text = console.moderator().press("r").text
    assert "It agrees with a hateful or abusive post. Toxic when read alone 3%" in text
    assert "Abusive under its parent 90%" in text
    assert "Threat 1% Identity attack 40%" in text
    assert not any(absent in text for absent in ("Spam", "Sexual", "Self-harm", "Toxic in tone"))


def test_a_card_shows_abuse_and_each_attribute_and_the_filters_know_them(console):
    advert = decision("advert", reason="spam", scores=scored(0.2, toxicity=0.05, spam=0.9))
    lewd = decision("lewd", reason="sexual", scores=scored(0.3, sexual=0.7))
    console.hear(advert, lewd)
    moderator = console.moderator()
    assert "(1) Looks sexual (1) Looks like spam" in moderator.page.text
    assert "Profanity Sexual Self-harm Spam" in moderator.page.text
    assert moderator.open("/?attribute=sexual").page.rows == ids(lewd)
    assert moderator.open("/?reason=spam").page.rows == ids(advert)
    text = moderator.press("r").text
    assert "Abusive when read alone 20%" in text and "Toxic in its thread" not in text
    assert "Toxic in tone 5%" in text and "Sexual 0% Self-harm 0% Spam 90%" in text


def test_a_reason_from_a_later_release_is_queued_under_its_own_name(console):
    console.hear(decision("a", reason="some_new_reason"))
    moderator = console.moderator()
    assert "some_new_reason" in moderator.page.text
    assert "some_new_reason." in moderator.press("r").text


def test_two_moderators_never_hold_one_item(console, monkeypatch):
    first, second = queued(console, 2)
    one, other = console.moderator(), console.moderator()
    assert one.press("r").item == first
    assert "cannot be opened: another moderator has it" in other.press(first).text
    assert "With another moderator" in other.page.text
    assert other.press("r").item == second
    assert other.press("h").item is None

    later = time.time() + HOLD_SECONDS + 1
    monkeypatch.setattr(time, "time", lambda: later)
    assert other.open().press("r").item == first
    assert "not recorded: another moderator has it" in one.press("t").text
    assert [verdict.decision_id for verdict in console.outbox()] == [second]


def test_a_skipped_item_goes_to_others_and_publishes_nothing(console):
    first, second = queued(console, 2)
    moderator = console.moderator()
    assert moderator.press("r", "s").item == second
    assert moderator.press("u").item == first
    assert moderator.press("s", "s").item is None
    assert console.moderator().press("r").item == first
    assert console.outbox() == []


def test_undo_goes_back_verdict_by_verdict_and_retracts_each(console):
    first, second, _ = queued(console, 3)
    moderator = console.moderator()
    assert moderator.press("r", "t", "h", "u", "u").item == first
    assert "u" not in moderator.page.keys
    moderator.press("h")
    sent = console.outbox()
    assert [(verdict.decision_id, verdict.verdict) for verdict in sent] == [
        (first, "toxic"),
        (second, "harmless"),
        (second, "retracted"),
        (first, "retracted"),
        (first, "harmless"),
    ]
    for verdict in sent:
        console.hear(verdict, topic="ccc.verdicts")
        assert len(moderator.open().page.rows) == 2 and first not in moderator.page.rows
    assert console.outbox() == []


def test_a_verdict_can_be_retracted_after_the_forum_has_deleted_the_post(console):
    queued(console, 1)
    moderator = console.moderator()
    moderator.press("r", "t")
    console.hear(withdrawal("c0"))
    assert "Undone" in moderator.press("u").text
    assert [verdict.verdict for verdict in console.outbox()] == ["toxic", "retracted"]
    assert moderator.open().page.rows == []


def test_a_form_that_is_sent_twice_acts_once(console):
    queued(console, 3)
    moderator = console.moderator()
    moderator.press("2")
    for key in "thtt" + "u":
        form = moderator.page.keys[key]
        assert "not recorded" not in moderator.open(*form).open(*form).page.text
    answers = [(verdict.verdict_alone, verdict.verdict) for verdict in console.outbox()]
    assert answers == [("toxic", "harmless"), ("toxic", "toxic"), (None, "retracted")]


def test_a_repeat_stays_judged_and_an_edit_is_judged_anew(console):
    original, edited = decision("a"), decision("a", text="new words", revision=9)
    console.hear(original)
    moderator = console.moderator()
    moderator.press("r", "h")
    console.hear(withdrawal("a", 5, "superseded"), original.model_copy(update={"revision": 5}))
    assert moderator.open().page.rows == []

    console.hear(edited)
    assert moderator.open().press("r").item == edited.decision_id
    console.hear(decision("a", text="newer words", revision=10))
    assert "not recorded: the post or its thread has changed" in moderator.press("h").text
    assert len(console.outbox()) == 1 and "h" not in moderator.page.keys
    moderator.press("c", "t")
    assert console.outbox()[1].decision_id == decision("a", text="newer words").decision_id


def test_two_steps_hide_the_thread_and_give_a_row_of_ccc(console):
    console.hear(decision("a", metadata={"url": "https://forum.example.org/1"}))
    moderator = console.moderator()
    alone = moderator.press("2")
    for hint in ("words of the parent", "may be harmless", "forum.example.org", "Thread review"):
        assert hint not in alone.source
    assert "words of the parent" in moderator.press("t").text and console.outbox() == []
    moderator.press("h")
    assert moderator.request("/export.csv").source.splitlines() == [
        '\ufeff"id","tox_codes_oc","text","toxicity_annotator_count","parent","tox_codes_ic",'
        '"tox_codes_parent","workers_ic","weight"',
        '"a","[1]","words of a.",1,"words of the parent","[0]","[]","[]",1.0',
    ]

    console.hear(decision("a", model="reported", reports=1, revision=2))
    moderator.open().press("2", "t")
    assert [(row["tox_codes_oc"], row["tox_codes_ic"]) for row in moderator.export()] == [
        ("[1]", "[1]")
    ]


def test_no_rating_counts_as_alone_once_the_thread_was_seen_or_if_there_is_none(console):
    moderator = console.moderator()
    for name, keys in {"seen": "rq2h", "dropped": "2tdh"}.items():
        console.hear(decision(name))
        moderator.open().press(*keys)
    console.hear(decision("orphan", context=Context(status="missing")))
    assert "has not been seen" in moderator.open().press("2").text
    moderator.press("h")
    assert [verdict.verdict_alone for verdict in console.outbox()] == [None] * 3
    assert moderator.export() == []


def test_the_sample_joins_the_two_step_mode_with_its_weight(console):
    random.seed(0)
    console.hear(*(decision(f"s{n}", "allow", sample_weight=50) for n in range(10)))
    moderator = console.moderator()
    assert moderator.press("r").item is None
    queued(console, 10)
    moderator.open().press("2", *"hh" * 20)
    weights = [row["weight"] for row in moderator.export()]
    assert sorted(weights) == ["1.0"] * 10 + ["50.0"] * 10
    assert len(set(weights[:10])) == 2


@pytest.mark.parametrize(
    ("changes", "queued_again"),
    [
        ({"model": "second"}, False),
        ({"route": "review_post"}, False),
        ({"model": "second", "context": Context(status="deleted")}, False),
        ({"model": "reported", "reports": 1}, True),
        ({"text": "other words"}, True),
    ],
)
def test_a_judged_post_comes_back_only_with_something_new(console, changes, queued_again):
    console.hear(decision("a"))
    (moderator := console.moderator()).press("r", "h")
    console.hear(withdrawal("a", 2, "superseded"), decision("a", revision=2, **changes))
    assert bool(moderator.open().page.rows) == queued_again


def test_a_text_that_returns_is_judged_again(console):
    moderator = console.moderator()
    for revision, text in enumerate(["vile", "mild", "vile"]):
        console.hear(decision("a", text=text, revision=revision, model=str(revision)))
        assert moderator.open().press("r").item
        moderator.press("h" if text == "mild" else "t")


def test_an_old_tab_cannot_answer_for_a_text_that_a_new_one_has_taken(console):
    console.hear(decision("a"))
    stale = (moderator := console.moderator()).press("r").keys["h"]
    console.hear(decision("a", text="other words", revision=2))
    moderator.open("/review").press("c")
    assert "not recorded" in moderator.open(*stale).page.text and console.outbox() == []


@pytest.mark.parametrize(
    ("since", "cause"),
    [
        (withdrawal("a"), "it was deleted"),
        (decision("a", "allow", revision=2), "it was decided again"),
    ],
)
def test_a_refusal_names_its_own_cause(console, since, cause):
    console.hear(decision("a"))
    listing, reading = console.moderator(), console.moderator()
    reading.press("r")
    console.hear(since)
    assert f"not recorded: {cause}" in reading.press("t").text
    assert f"cannot be opened: {cause}" in listing.press(decision("a").decision_id).text


def test_undo_takes_back_nobody_else_s_verdict(console):
    console.hear(decision("a"))
    (first := console.moderator()).press("r", "t")
    console.moderator("/post?id=a").press("harmless")
    assert "Nothing was undone" in first.press("u").text
    assert [each.verdict for each in console.outbox()] == ["toxic", "harmless"]


def test_the_export_holds_the_words_that_a_worker_scores(console):
    post = read_post("Mine.\n\n> Not mine.\n>\n> Nor this.\n\nMine again.", "markdown")
    quoting = decision("quoting", text=post.whole, quote_toxicity=0.1, toxicity=0.9)
    console.hear(quoting, decision("plain", text="> as typed"))
    moderator = console.moderator()
    moderator.press("2", "t", "t", "t", "t")
    assert [row["text"] for row in moderator.export()] == [post.own, "> as typed"]
