"""Model-written routing records, as a worker would send them."""

import json
import re

from ccc_core import Policy
from ccc_core.events.parsing import native
from ccc_core.model.scores import Attributes, Scores
from ccc_core.records.actions import Action
from ccc_core.records.decisions import Ancestor, Context, Decision, Withdrawal, fingerprint
from ccc_core.routing.local import join_lines
from ccc_core.routing.pipeline import Pipeline
from tests.support.events import RUDE
from tests.support.routing import addressed
from tests.support.scorers import KeywordScorer

REASONS = {
    "review_thread": "may_be_harmless_in_context",
    "review_post": "toxic",
    "allow": "below_thresholds",
}


def decision(id, route="review_thread", *, toxicity=0.5, delta=0.0, above=None, **changes):
    """`above` maps the ancestors' ids to their texts, from the parent upward."""
    above = {"parent": "words of the parent"} if above is None else above
    ancestors = [Ancestor(id=key, text=text) for key, text in above.items()]
    fields = {
        "comment_id": id,
        "revision": 1,
        "thread_id": "t",
        "parent_id": next(iter(above), None),
        "route": route,
        "reason": REASONS[route],
        "model": "first",
        "text": f"words of {id}.",
        "metadata": {},
        "scores": Scores(delta=delta, sensitivity=0.5, toxicity=toxicity),
        "context": Context(status="found" if above else "root", ancestors=ancestors),
    } | changes
    causes = filter(None, map(fields.get, ("reports", "appeals", "pile_on")))
    decision_id = fingerprint(id, fields["text"], route, fields["model"], *causes)
    return Decision(decision_id=decision_id, **fields)


def allowed(id, text=None, **changes):
    """As the allow topic has it."""
    text = text or f"words of {id}."
    return decision(
        id, "allow", text=text, text_digest=fingerprint(id, text), **changes
    ).without_text()


def edited_and_allowed(id, text, revision=2, **changes):
    """The new text comes by itself, on the sample topic."""
    whole = decision(id, "allow", text=text, revision=revision, **changes)
    replaced = withdrawal(id, revision, "superseded")
    revised = replaced.model_copy(update={"revised": whole.as_ancestor()})
    return replaced, revised, allowed(id, text, revision=revision, **changes)


def heated(heat, abuse=0.1):
    return scored(abuse).model_copy(update={"heat": heat})


def action_on(verdict, /, action="hide", outcome="delivered", **changes):
    fields = verdict.model_dump(include=Action.model_fields.keys())
    done = {"action": action, "outcome": outcome, "caused_at": verdict.judged_at}
    return Action(
        **{"action_id": fingerprint(verdict.verdict_id, action)} | fields | done | changes
    )


def scored(abuse, in_context=None, *, toxicity=0.1, **attributes):
    """As a bundle gives them that has every output. `decision` has an older one's by default."""
    kinds = Attributes(**dict.fromkeys(Attributes.model_fields, 0) | attributes)
    known = {"abuse": abuse, "in_context": in_context, "toxicity": toxicity, "attributes": kinds}
    return Scores(delta=0.1, sensitivity=0.5, **known)


def withdrawal(id, revision=2, reason="deleted"):
    return Withdrawal(
        decision_id=fingerprint(id, revision, reason),
        comment_id=id,
        revision=revision,
        thread_id="t",
        reason=reason,
    )


class MarkingScorer(KeywordScorer):
    def read(self, text, parent=None):
        spans = tuple(found.span() for found in re.finditer(re.escape(RUDE), text))
        return super().read(text, parent)._replace(spans=spans)


def routed(*events, since=0):
    """What a worker sends for the events from `since` on. It flags the word `sensitive`."""
    pipeline = Pipeline(lambda _: MarkingScorer(), Policy())
    lines = enumerate(json.dumps(event).encode() for event in events)
    joined = [steps for (number, _), steps in join_lines(lines, native) if number >= since]
    return [record for steps in joined for record, _ in addressed(pipeline, steps)]
