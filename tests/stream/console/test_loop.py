"""Verdicts make a model, and that model shadows the one whose flags they judged."""

import itertools
import json

from ccc_export.commands import app as ccc_model
from ccc_export.data.reader import read_examples
from tests.export import tiny
from tests.stream.console.running import depth, start
from tests.support import eventually
from tests.support.events import comment


def test_from_verdicts_to_a_model_in_shadow(forum, visit, tmp_path):
    registry, ratings, run, bundle = (tmp_path / n for n in ("models", "ratings.csv", "run", "new"))
    worker = forum.worker(review_budget=1, toxicity_threshold=1, registry=registry)
    console = start(forum)
    words = itertools.product(tiny.OPENINGS[:4], tiny.SUBJECTS, ["fine", "useful", "stupid"])
    texts = [f"- {opening} the {subject} is {word}" for opening, subject, word in words]
    replies = [comment(number, "root", text=text) for number, text in enumerate(texts)]
    forum.publish([comment("root", text="what about the plan"), *replies])
    encoder = tiny.build_encoder(tmp_path / "encoder")
    eventually(lambda: depth(console) == len(texts))

    moderator = visit(console.port).open()
    page = moderator.press("2")
    while page.item:
        page = moderator.press("t" if "is stupid" in page.text else "h", "h")
    ratings.write_text(moderator.request("/export.csv").source, newline="")
    rated = read_examples(ratings)
    assert {(post.text, post.parent, post.labels["sensitivity"]) for post in rated} == {
        (text, "what about the plan", "stupid" in text) for text in texts
    }

    recipe = [*tiny.flags(encoder), "--epochs", 15]
    for command in (
        ["train", ratings, "--out", run, *recipe],
        ["export", run, "--out", bundle, "--label", "ours"],
    ):
        ccc_model([*map(str, command)], standalone_mode=False)
    name = forum.ccc("rollout", "add", bundle, registry=registry).stdout.strip()
    forum.ccc("rollout", "shadow", name, registry=registry)

    rounds = itertools.count()

    def shadowed():
        worker.assert_alive()
        number = next(rounds)
        unseen = {word: f"- sadly the vote is {word}" for word in ("fine", "stupid")}
        forum.publish(comment(f"{w}-{number}", "root", text=text) for w, text in unseen.items())
        trials = [json.loads(message.value()) for message in forum.read(forum.names.shadow)]
        by_word = {trial["comment_id"].partition("-")[0]: trial for trial in trials}
        return by_word.keys() == unseen.keys() and by_word

    trials = eventually(shadowed, pause=0.5)
    calm, rude = (trials[word]["candidate"] for word in ("fine", "stupid"))
    assert name.startswith("ours") and calm["model"] == name != trials["fine"]["live"]["model"]
    assert rude["scores"]["delta"] > calm["scores"]["delta"] + 0.3
