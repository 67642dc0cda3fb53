"""Whatever happens between the forum and us, all comes to rest as the model says."""

import random
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest import mock

from hypothesis import example, given, note
from hypothesis import strategies as st

from ccc_core import limits
from ccc_stream.act.calls import Absent, Refused, Unanswered, Unavailable
from ccc_stream.console.store import queue
from ccc_stream.worker import route_stage
from tests.stream.together.programs import STEPS_OF_A_ROUND
from tests.stream.together.world import COMPACTED, SITES, World

POST, AUTHORS, PEOPLE = "a live post", ("annika", "bartek", "carmen"), ("mo", "mo", "di")
WORDS, ANSWERS = ("toxic", "toxic", "hateful", "agreed", "sorry"), ("toxic", "toxic", "harmless")
EITHER, SHARES = (False, True), (0.5, 1, 1)
LINKS = "parent_id", "parent_id", "parent_id parent_text"


def edit_away_and_back(world, is_noticed):
    """An author's way round a verdict. Single steps seldom add up to it."""
    for post in (each for each in world.live() if each.id in world.rig.hidden):
        words = post.text.removesuffix(f" {post.mark}")
        world.edit(post, "sorry", unhides=True)
        if is_noticed:
            world.flow()
        world.edit(post, words, unhides=True)


def write_between_copies_of_an_erasure(world, post):
    world.erase(post, "erase_author")
    world.write(post.site, post.author, "toxic", None)
    world.repeat(1)


def judge_and_act(world, person, answer):
    world.flow()
    world.judge(person, answer)
    world.flow()


# Each step, how often it comes, and the choices for its arguments.
STEPS = [
    (World.write, 1, [SITES, AUTHORS, WORDS, [None]]),
    (World.write, 2, [SITES, AUTHORS, (*WORDS, "agreed", "agreed"), POST, LINKS]),
    (World.edit, 5, [POST, WORDS, (False, True, True)]),
    (World.report, 1, [POST, ("reader", None)]),
    (World.erase_reporter, 0.5, [POST]),
    (World.appeal, 1, [POST]),
    (World.request, 1, [POST]),
    (World.delete, 1, [POST]),
    (World.erase, 1, [POST, ("erase_author", "erase_author", "delete_thread")]),
    (World.repeat, 3, [range(9)]),
    (World.route, 3, [SHARES, EITHER]),
    (World.crash, 2, [STEPS_OF_A_ROUND, EITHER]),
    (World.compact, 1, []),
    (World.sync_console, 3, [SHARES]),
    (World.judge, 6, [PEOPLE, ANSWERS]),
    (World.undo, 2, [PEOPLE]),
    (World.overrule, 1, [ANSWERS]),
    (World.restart_console, 1, [EITHER]),
    (World.act, 3, [SHARES, (0, 1, 2, 3, 3)]),
    (World.kill_act, 1, [EITHER]),
    (World.fail, 2, [(None, None, None, Unavailable, Unanswered, Unanswered, Refused, Absent)]),
    (World.wait, 1, [(1, 60)]),
    (World.flow, 3, []),
    (judge_and_act, 3, [PEOPLE, ANSWERS]),
    (edit_away_and_back, 2, [EITHER]),
    (write_between_copies_of_an_erasure, 0.5, [POST]),
]


def live_through(world, chance, note):
    for site in SITES:
        root = world.write(site, AUTHORS[0], chance.choice(("hateful", "hateful toxic")), None)
        link = chance.choice((*LINKS, "parent_text"))
        world.write(site, AUTHORS[1], chance.choice(("agreed", "agreed", "toxic")), root, link)
        world.write(site, chance.choice(AUTHORS), "agreed", root)
        note(f"{site}: {[(each.author, each.text) for each in world.posts[-3:]]}, by {link}")
    # Leaving some kinds out makes the rare orders of the others likely.
    weights = [weight * chance.choice((0, 1, 1, 3)) for _, weight, _ in STEPS]
    for step, _, choices in chance.choices(STEPS, weights, k=chance.randint(10, 45)):
        if POST in choices and not world.live():
            continue
        arguments = [chance.choice(world.live() if each is POST else each) for each in choices]
        note(f"{step.__name__}{[getattr(each, 'id', each) for each in arguments]}")
        step(world, *arguments)


def check_forum_and_queue(world):
    waiting = {each.text for each in queue.first(world.console.db, queue.Filter(), 1000)}
    for post in world.live():
        assert post.should_be_hidden(world.holds) in (None, post.id in world.rig.hidden), post
        assert post.text in waiting or not post.needs_review, post
    assert waiting <= {each.text for each in world.live()}


def check_erased(world):
    stores = world.stores()
    gone = {each.mark for each in world.posts if each.gone_by}
    gone |= {*AUTHORS} - {each.author for each in world.live()}
    gone |= world.erased_reasons | {reason for reason, post, _ in world.reasons if post.gone_by}
    left = [(name, word) for name in stores for word in gone if word.encode() in stores[name]]
    assert not left, left

    # A plain delete leaves its text in the records of posts further down.
    world.compact()
    on_topics = b"".join(each.value for each in world.topics.unread(COMPACTED, {})).decode()
    erased = [each.mark for each in world.posts if each.gone_by == "erase_author"]
    assert not [mark for mark in erased if mark in on_topics]


def run(seed, note):
    chance = random.Random(seed)
    options = {"holds": chance.random() < 0.3, "acts": chance.choice((1, 1, 2))}
    # Low limits let a few posts stand for a long thread and a large cache.
    listed, page = chance.choice(((100, 2000), (1, 2)))
    note(f"{options}, lists of {listed}, pages of {page}")
    with (
        mock.patch.object(limits, "WAITING_REPLIES", listed),
        mock.patch.object(route_stage, "ERASURE_PAGE", page),
        TemporaryDirectory() as folder,
        closing(World(Path(folder), chance, **options)) as world,
    ):
        live_through(world, chance, note)
        world.come_to_rest()
        check_forum_and_queue(world)
        check_erased(world)


@given(st.integers(0, 2**32))
@example(648)  # An edit overtakes the erasure of a `parent_text`.
def test_at_rest_verdicts_hold_flags_wait_and_nothing_erased_is_stored(seed):
    """Hypothesis's own choice of steps seldom reaches the long histories that matter here."""
    run(seed, note)
