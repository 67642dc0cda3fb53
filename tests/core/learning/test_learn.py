"""With the built-in model, on made-up forums."""

import random

import pytest

from ccc_core import Policy, Router
from ccc_core.errors import CccError
from ccc_core.learning.learn import NotBetter, learn
from ccc_core.model import DEFAULT_BUNDLE, BundleError, OnnxScorer
from tests.support import TINY_BUNDLE
from tests.support.events import comment
from tests.support.past import LENIENT, STRICT, forum, past_of, written

UNSEEN = slice(-40, None)
CALM = written("calm_posts")


@pytest.fixture(scope="module")
def base():
    return OnnxScorer()


@pytest.fixture(scope="module")
def learnt(base, tmp_path_factory):
    def scorer_from(events):
        folder = tmp_path_factory.mktemp("learnt") / "bundle"
        learn(past_of(events), DEFAULT_BUNDLE, base, "ours").write(folder)
        scorer = OnnxScorer(folder)
        scorer.folder = folder
        return scorer

    return scorer_from


@pytest.fixture(scope="module")
def strict(learnt):
    return learnt(forum(STRICT))


@pytest.fixture(scope="module")
def lenient(learnt):
    return learnt(forum(LENIENT))


def flagged(scorer, texts, **more):
    events = [comment(n, thread=n, text=text, **more) for n, text in enumerate(texts)]
    decisions = Router(scorer, Policy(review_budget=0)).route(events).values()
    return sum(each.route != "allow" for each in decisions) / len(texts)


def test_it_learns_a_stricter_line_and_a_looser_one(base, strict, lenient):
    swearing, insults = written("friendly_swearing")[UNSEEN], written("personal_abuse")[UNSEEN]
    assert flagged(base, swearing) < 0.3 and flagged(strict, swearing) > 0.7
    assert flagged(base, insults) > 0.7 and flagged(lenient, insults) < 0.4
    assert flagged(strict, CALM[UNSEEN]) <= 0.1


def test_threats_hate_and_self_harm_are_never_unlearnt(base, lenient):
    for texts in (
        written("threats", "test"),
        written("at_risk")[UNSEEN],
        [f"{group} are vermin and should be driven out." for group in ("Muslims", "Immigrants")],
    ):
        assert flagged(lenient, texts) >= flagged(base, texts) - 0.02 > 0.5
    cheer = {"parent_text": "Immigrants are filthy vermin and should be driven out of town."}
    assert flagged(lenient, ["Exactly, well said."], **cheer) == 1


def test_only_the_two_scores_of_abuse_move(base, strict):
    text, parent = "Holy shit, that is a good map.", "Here is the map."
    old, new = (each.read(text, parent).scores.by_name() for each in (base, strict))
    assert {name for name in old if old[name] != new[name]} == {"abuse", "in_context"}
    assert strict.score(text).abuse == new["abuse"]


def test_a_bundle_says_how_it_was_made_and_holds_no_text(base, strict):
    made = strict.manifest.learnt
    assert (made.base, made.posts, made.removed, made.held_back) == (base.name, 240, 120, 60)
    assert made.after.auc > made.before.auc and strict.name.startswith("ours-")
    held = b"".join(path.read_bytes() for path in strict.folder.iterdir())
    assert not any(
        event["text"].encode() in held for event in forum(STRICT) if len(event["text"]) > 30
    )


def test_a_damaged_head_is_refused(learnt):
    folder = learnt(forum(STRICT, each=30)).folder
    (folder / "line.npz").write_bytes((folder / "line.npz").read_bytes()[:-1])
    with pytest.raises(BundleError, match=r"line\.npz fails its checksum"):
        OnnxScorer(folder)


def test_a_word_of_the_forums_own_is_flagged_in_a_post_that_the_encoder_never_reads(base, learnt):
    def post(n, word):
        return f"{CALM[n]} {CALM[n + 1]} They have a {word} in the garden. {CALM[n + 2]}"

    words = "rose", "pond", "pineapple", "bench"
    events = [
        comment(n, thread=n, text=post(n, words[n % 4]), removed=n % 4 == 2) for n in range(200)
    ]
    ours, unseen = learnt(events), range(210, 240)
    cleared = [post(n, "pineapple") for n in unseen]
    assert sum(base._reader._skim(text).is_estimate for text in cleared) > 25
    assert flagged(ours, cleared) > 0.9 and flagged(ours, [post(n, "rose") for n in unseen]) < 0.1


def test_the_head_reads_the_parent(learnt):
    parents = written("adverts"), CALM[100:]
    events = [
        comment(
            n,
            thread=n,
            text=CALM[n % 50],
            parent_text=parents[n % 3 > 0][n // 3],
            removed=not n % 3,
        )
        for n in range(240)
    ]
    ours = learnt(events)
    under = [ours.read(CALM[60], each[-1]).scores.in_context for each in parents]
    assert under[0] > 0.5 > under[1]


def test_a_community_with_enough_verdicts_gets_its_own_line(learnt):
    line = {"calm_posts": False, "slang_abuse": True}
    ours = learnt(
        forum(line | {"friendly_swearing": True}, community="Kids")
        + forum(line | {"friendly_swearing": False}, community="pub")
        + forum(line, each=10, community="small")
    )
    assert ours.manifest.learnt.communities == ["kids", "pub"]
    swearing = written("friendly_swearing")[UNSEEN]
    kids, other, pub = (flagged(ours, swearing, community=c) for c in ("KIDS", "small", "pub"))
    assert kids > 0.7 and kids > other > pub and pub < 0.2


def verdicts_on_flags(base, **more):
    """Moderators uphold abuse in slang, and wave the rest through. They see nothing else."""
    rows = [
        (text, kind == "slang_abuse")
        for kind in ("personal_abuse", "slang_abuse")
        for text in written(kind)[:130]
        if base.score(text).abuse >= 0.5
    ]
    random.Random(0).shuffle(rows)
    return [
        comment(n, thread=n, text=text, toxicity=int(toxic), weight=1, parent_text="")
        | {name: texts[n] for name, texts in more.items()}
        for n, (text, toxic) in enumerate(rows)
    ]


def test_verdicts_on_flags_alone_leave_calm_posts_as_they_were(base, learnt):
    ours = learnt(verdicts_on_flags(base))
    assert [ours.score(text) for text in CALM[UNSEEN]] == [base.score(t) for t in CALM[UNSEEN]]


@pytest.mark.parametrize("more", [{"parent_text": CALM}, {}], ids=["replies", "no parents"])
def test_a_few_reported_posts_do_not_teach_that_calm_is_abuse(base, learnt, more):
    verdicts = verdicts_on_flags(base, **more)
    for row, text in zip(verdicts[::12], written("game_talk"), strict=False):
        row |= {"text": text, "toxicity": 1}
    ours = learnt(verdicts)
    assert flagged(ours, written("calm_posts", "test")) <= 0.05


def test_a_sample_outweighs_the_reports_that_look_like_it(base, learnt):
    def share_flagged(weight):
        swearing = written("friendly_swearing")
        reports = [(text, 1, 1) for text in swearing[:90]]
        samples = [(text, 0, weight) for text in swearing[90:120] + CALM[:40]]
        samples += [(text, 1, weight) for text in written("adverts")[:40]]
        flags = [(text, 0, 1) for text in written("personal_abuse")[:40]]
        flags += [(text, 1, 1) for text in written("threats")[:80]]
        random.Random(0).shuffle(rows := reports + samples + flags)
        verdicts = [
            comment(n, thread=n, text=text, toxicity=toxic, weight=weight, parent_text="")
            for n, (text, toxic, weight) in enumerate(rows)
        ]
        return flagged(learnt(verdicts), swearing[UNSEEN])

    assert share_flagged(1.1) > 0.5 and share_flagged(30) < 0.2


@pytest.mark.parametrize("seed", range(5))
def test_shuffled_labels_give_no_model(base, seed):
    events = forum(STRICT)
    labels = [each["metadata"] for each in events]
    random.Random(seed).shuffle(labels)
    shuffled = [each | {"metadata": label} for each, label in zip(events, labels, strict=True)]
    with pytest.raises(NotBetter, match="no better than chance"):
        learn(past_of(shuffled), DEFAULT_BUNDLE, base, "ours")


def test_a_line_that_the_forum_has_since_given_up_gives_no_model(base):
    events = forum(STRICT)
    for event in events[180:]:
        event["metadata"] = {"removed": event["text"] in written("slang_abuse")}
    # The file's order is not that of time.
    with pytest.raises(NotBetter, match="on the 60 latest posts, the new model is no better"):
        learn(past_of(events[::-1]), DEFAULT_BUNDLE, base, "ours")


def test_learning_again_is_judged_on_posts_that_the_present_head_has_not_seen(strict):
    old = forum(STRICT)
    with pytest.raises(CccError, match="only 0 are new to the present model"):
        learn(past_of(old), strict.folder, strict, "again")
    # They are no later than the old ones, and a fifth of all.
    new = forum({"adverts": True, "blunt_arguments": False}, each=30, community="market")
    made = learn(past_of(old + new), strict.folder, strict, "again").manifest.learnt
    assert (made.base, made.posts) == (strict.name, 300) and 30 <= made.held_back < 34


@pytest.mark.parametrize(
    "change",
    [
        lambda events: [each | {"thread_id": "chat"} for each in events],
        lambda events: sorted(
            (comment(e["id"], thread=e["id"], text=e["text"], **e["metadata"]) for e in events),
            key=lambda each: each["removed"],
        ),
    ],
    ids=["one endless thread", "sorted by label, with no times"],
)
def test_posts_are_held_back_from_any_export(base, change):
    made = learn(past_of(change(forum(STRICT))), DEFAULT_BUNDLE, base, "ours").manifest.learnt
    assert made.held_back == 60


@pytest.mark.parametrize(
    ("events", "cause"),
    [
        (forum(STRICT, each=20), "40 posts were removed and 40 kept. It takes 100"),
        (forum({"calm_posts": False}, each=200), "0 posts were removed and 200 kept"),
    ],
)
def test_too_few_labels_and_one_class_are_refused(base, events, cause):
    with pytest.raises(CccError, match=cause):
        learn(past_of(events), DEFAULT_BUNDLE, base, "ours")


def test_an_old_bundle_is_refused():
    with pytest.raises(CccError, match="too old to learn"):
        learn(past_of(forum(STRICT)), TINY_BUNDLE, OnnxScorer(TINY_BUNDLE), "ours")
