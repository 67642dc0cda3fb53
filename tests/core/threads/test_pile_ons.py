"""All posts here are model-written."""

import pytest

from ccc_core import Policy, Router
from tests.support.events import by, comment, delete, erase, minute, report
from tests.support.scorers import MoodScorer

ROOT = by("vic", "root", text="I think the new bike lanes will help the shops on Main Street.")


def sneer(author, parent="root", text="sneers", **more):
    return by(author, more.pop("id", author), parent, text=text, **more)


ANN, BOB, CY = map(sneer, ("ann", "bob", "cy"))


def route(*events, scorer=None, **policy):
    return Router(scorer or MoodScorer(), Policy(**policy)).route([ROOT, *events])


def piling(*events, **options):
    return {id for id, each in route(*events, **options).items() if each.reason == "pile_on"}


def test_posts_under_the_threshold_make_one_case_and_each_comes_with_its_text():
    assert {each.route for each in route(ANN, BOB).values()} == {"allow"}
    decisions = route(ANN, BOB, CY, sneer("dee", text="toxic"))
    assert decisions.pop("root").route == "allow"
    assert {(each.route, each.reason) for each in decisions.values()} == {
        ("review_thread", "pile_on")
    }
    assert len({each.pile_on for each in decisions.values()}) == 1
    assert all(each.text and each.context.ancestors[0].text for each in decisions.values())


@pytest.mark.parametrize(
    "third",
    [
        [by("vic", "more", "root"), sneer("cy", "more")],
        [sneer("cy", None, "well, @Vic sneers")],
        [by("dee", "other", "root"), sneer("cy", "other", "@vic sneers")],
        [sneer("cy", "ann", "sneers and cheers")],
        [sneer("cy", "late"), by("vic", "late", "root")],
        [by("cy", "cy", "root"), CY | {"action": "edit"}],
    ],
    ids=["another post", "mention", "addressed", "cheering", "late parent", "edit"],
)
def test_a_post_reaches_its_target_in_many_ways(third):
    assert piling(ANN, BOB, *third) == {"ann", "bob", "cy"}


@pytest.mark.parametrize(
    "third",
    [
        [sneer("ann", id="again")],
        [sneer("vic")],
        [comment("nobody's", "root", text="sneers")],
        [sneer("cy", text="mocks")],
        [sneer("cy", text="sneers, and objects")],
        [by("dee", "other", "root"), sneer("cy", "other")],
        [by("vic", "there", thread="u"), sneer("cy", "there", thread="u")],
        [sneer("cy", created_at=minute(0))],
        [*(by(f"fan{n}", n, "root") for n in range(4)), CY],
        [delete("ann"), CY],
        [{"action": "delete", "id": "ann"}, CY],
        [erase("ann"), CY],
        [by("ann", "ann", "root", action="edit"), CY],
    ],
)
def test_these_are_no_third_author_who_is_hostile_to_the_same_person(third):
    assert not piling(ANN, BOB, *third)


def test_a_post_stays_in_its_pile_on_until_it_is_itself_made_calm():
    three, calm = (ANN, BOB, CY), by("bob", "bob", "root", action="edit")
    assert piling(*three, delete("cy"), erase("ann"), report("bob"), delete("root")) == {"bob"}
    assert piling(*three, BOB | {"text": "still sneers", "action": "edit"}) == {"ann", "bob", "cy"}
    assert piling(*three, calm) == {"ann", "cy"}


def test_the_policy_sets_how_many_how_hostile_and_how_soon():
    slowly = [each | {"created_at": minute(20 * n)} for n, each in enumerate((ANN, BOB, CY))]
    assert piling(*slowly) and piling(ANN, BOB, pile_on_authors=2)
    for policy in ({"pile_on_minutes": 30}, {"pile_on_threshold": 0.4}, {"pile_on_authors": 0}):
        assert not piling(*slowly, **policy)


def test_an_exempt_post_takes_no_part():
    rules = [{"name": "staff", "when": 'metadata.author == "cy"', "route": "allow"}]
    assert not piling(ANN, BOB, CY, rules=rules)


PILE_ONS = [
    ["Do you ever get tired of being wrong?", "Wow, what a take. Embarrassing.", "lol ok genius"],
    ["Nobody asked for your opinion.", "Typical of you.", "Imagine actually believing this."],
    ["You are an idiot.", "Go away, you clown.", "Nobody here takes you seriously."],
]
HARMLESS_CROWDS = [
    ["Damn, you nailed it!", "You absolute legend.", "Congrats, you lucky bastard!", "Agreed."] * 5,
    ["I disagree.", "You're wrong about the parking.", "Are you sure? I read the opposite."],
    ["The mayor is an idiot.", "These politicians are all crooks.", "The council is useless."],
]


@pytest.mark.parametrize("texts", PILE_ONS + HARMLESS_CROWDS, ids=lambda texts: texts[0])
def test_the_built_in_model_tells_a_pile_on_from_a_crowd(default_scorer, texts):
    replies = [sneer(f"user{n}", text=text) for n, text in enumerate(texts)]
    expected = {each["id"] for each in replies} if texts in PILE_ONS else set()
    assert piling(*replies, scorer=default_scorer) == expected
