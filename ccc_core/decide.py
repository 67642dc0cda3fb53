"""Scores a case and applies the policy."""

from ccc_core.errors import BadRecord
from ccc_core.join import Case
from ccc_core.policy import Policy
from ccc_core.records import Decision, fingerprint
from ccc_core.scores import Scorer


def decide(case: Case, scorer: Scorer, policy: Policy) -> Decision:
    """Raises `BadRecord` if this post breaks the scorer, and `CccError` if the scorer is broken."""
    comment, context = case.comment, case.context
    try:
        scores = scorer.score(comment.text)
    except Exception as error:
        scorer.check_probes()
        # The error's own message may quote the post.
        cause = f"scoring comment {comment.id!r} raised {type(error).__name__}"
        raise BadRecord("scorer_failed", cause) from None

    route, reason = policy.route(scores, scorer, is_reply=context.status != "root")
    version = comment.version.written_at, comment.text
    return Decision(
        decision_id=fingerprint(comment.id, version, route, scorer.name, context.status),
        revision=case.revision,
        comment_id=comment.id,
        thread_id=comment.thread_id,
        parent_id=comment.parent_id,
        route=route,
        reason=reason,
        model=scorer.name,
        text=comment.text,
        metadata=comment.metadata,
        scores=scores,
        context=context,
    )
