"""The judged posts, as rows for the next model."""

from collections.abc import Iterator, Sequence

from ccc_core.markup.passages import without_quotes
from ccc_core.records import Decision
from ccc_core.records.verdicts import Verdict
from ccc_stream.console.store.database import Database
from ccc_stream.console.store.verdicts import LAST_OF_EACH_POST

_LAST_RATING_OF_EACH_POST = """verdicts JOIN items USING (decision_id) WHERE number IN (
    SELECT max(number) FROM verdicts WHERE json_extract(record, '$.verdict_alone') NOTNULL
    GROUP BY comment_id
)"""
_TEXT = "The post, without the passages that it quotes."
_PARENT = "The post that it answers. Empty if that is unknown or was deleted."
_WEIGHT = "How many of the forum's posts this row stands for. It is above 1 for the random sample."
CCC_COLUMNS = {
    "id": "The post's id.",
    "tox_codes_oc": "The rating out of context: [1] for toxic, and [0] for harmless.",
    "text": _TEXT,
    "toxicity_annotator_count": "How many people rated it, which is always 1.",
    "parent": _PARENT,
    "tox_codes_ic": "The same person's rating in context, whatever an appeal made of it.",
    "tox_codes_parent": "Always empty. The CCC data set has this column.",
    "workers_ic": "Always empty, likewise.",
    "weight": _WEIGHT,
}
VERDICT_COLUMNS = {
    "id": "The post's id.",
    "thread_id": "Its thread's id.",
    "text": _TEXT,
    "parent_text": _PARENT,
    "toxicity": "The verdict: 1 for toxic, and 0 for harmless.",
    "weight": _WEIGHT,
    "community": "The part of the forum that it is in.",
}


def rated_posts(db: Database) -> Iterator[Sequence[object]]:
    """A header, then each post that was rated in two steps, in the columns of CCC."""
    yield list(CCC_COLUMNS)
    yield from (_as_ccc(*each) for each in _judged(db, _LAST_RATING_OF_EACH_POST))


def _as_ccc(decision: Decision, verdict: Verdict) -> Sequence[object]:
    alone, in_context = (f"[{v == 'toxic':d}]" for v in (verdict.verdict_alone, verdict.verdict))
    (text, parent), weight = _texts(decision), verdict.sample_weight or 1.0
    return decision.comment_id, alone, text, 1, parent, in_context, "[]", "[]", weight


def judged_posts(db: Database) -> Iterator[Sequence[object]]:
    """A header, then each post with its last verdict, whether or not it was rated twice."""
    yield list(VERDICT_COLUMNS)
    for decision, verdict in _judged(db, LAST_OF_EACH_POST):
        is_toxic, weight = int(verdict.verdict == "toxic"), verdict.sample_weight or 1.0
        ids = decision.comment_id, decision.thread_id
        yield *ids, *_texts(decision), is_toxic, weight, decision.community or ""


def _judged(db: Database, chosen: str) -> Iterator[tuple[Decision, Verdict]]:
    for decision, verdict in db.execute(
        f"SELECT decision, record FROM {chosen} ORDER BY judged_at"
    ):
        yield Decision.model_validate_json(decision), Verdict.model_validate_json(verdict)


def _texts(decision: Decision) -> tuple[str | None, str]:
    # A model learns from what it will score, which is a post less its quotes.
    text = decision.text if decision.quote_toxicity is None else without_quotes(decision.text or "")
    return text, next((each.text or "" for each in decision.context.ancestors), "")
