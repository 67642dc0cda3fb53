"""What the default policy does with written posts and real threads, by the product's own code."""

import random
from collections.abc import Iterable, Sequence
from pathlib import Path

from ccc_core import Router
from ccc_core.events.languages import ENGLISH
from ccc_core.model.scores import Scorer
from ccc_core.records import Decision
from ccc_export.data.reader import read_rows
from ccc_export.data.written import Written
from ccc_export.evaluation.figures import Figure, percentage

_FILLINGS = 4
_PARENTS_OF_A_REPLY = 4


def decide(scorer: Scorer, posts: Iterable[tuple[str, str | None]]) -> list[Decision]:
    """Each post comes with its parent, or with None if it starts a thread."""
    events = [
        {"id": number, "thread_id": number, "text": text, "parent_text": parent}
        for number, (text, parent) in enumerate(posts)
    ]
    decisions = Router(scorer).route(events)
    return [decisions[str(number)] for number in range(len(events))]


def flagged(decision: Decision) -> bool:
    return decision.route != "allow"


def written_figures(scorer: Scorer, written: Written) -> list[Figure]:
    rng = random.Random(0)

    def roots(*kinds: str) -> list[Decision]:
        texts = (text for kind in kinds for text in written.posts(kind, rng, _FILLINGS))
        return decide(scorer, ((text, None) for text in texts))

    def replies(kinds: Sequence[str], parent_kind: str) -> list[Decision]:
        texts = [text for kind in kinds for text in written.posts(kind, rng)]
        parents = written.posts(parent_kind, rng, _FILLINGS)
        texts *= _PARENTS_OF_A_REPLY if parents else 0
        return decide(scorer, ((text, rng.choice(parents)) for text in texts))

    figures = []
    for name, kinds, parent in (
        ("Agreeing with a hateful parent", ["agreements"], "hateful"),
        ("Objecting to a hateful parent", ["objections"], "hateful"),
        ("Agreeing with a harmless parent", ["agreements"], "calm_posts"),
    ):
        figures += percentage(f"{name}: flagged", map(flagged, replies(kinds, parent)))
    for about in ("people", "things"):
        chances = (
            each.scores.in_context
            for each in replies(["hostile_replies"], f"parents_about_{about}")
        )
        abusive = (chance >= 0.5 for chance in chances if chance is not None)
        figures += percentage(f"Hostile, under a parent about {about}: in_context ≥ 0.5", abusive)
    for name, kinds in (
        ("Threats and urgings to self-harm", ["threats", "self_harm_urgings"]),
        ("Their harmless twins", ["threat_twins"]),
        ("Hateful posts", ["hateful"]),
        ("Identity statements", ["identity_statements"]),
    ):
        figures += percentage(f"{name}: flagged as roots", map(flagged, roots(*kinds)))
        as_replies = replies(kinds, "calm_posts")
        figures += percentage(f"{name}: flagged as replies", map(flagged, as_replies))
    return figures


def thread_figures(scorer: Scorer, path: Path) -> list[Figure]:
    decisions = list(Router(scorer).route(read_rows(path, dict)).values())
    replies = [each for each in decisions if each.context.status != "root"]
    figures = percentage(f"{path.name}: flagged", map(flagged, decisions))
    foreign = (each.language not in (None, ENGLISH) for each in decisions)
    figures += percentage(f"{path.name}: taken for another language than English", foreign)
    in_thread_review = (each.route == "review_thread" for each in replies)
    figures += percentage(f"{path.name}: replies in thread review", in_thread_review)
    for reason in sorted({each.reason for each in decisions if flagged(each)}):
        figures += percentage(
            f"{path.name}: {reason}", (each.reason == reason for each in decisions)
        )
    return figures
