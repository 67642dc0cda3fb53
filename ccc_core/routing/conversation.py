"""The last stage: a scored post meets what was noted of the posts before it.

Scoring runs side by side, so this stage takes a thread's steps in their order, and keeps entries of
its own in the cache. The join's entries may be many events ahead.

After a crash these entries can be ahead too. So a text that has been noted keeps what was made of
it, and all that was written for it is written again.
"""

from collections.abc import Iterable
from typing import NamedTuple

from ccc_core.errors import BadRecord
from ccc_core.events.envelope import Recall
from ccc_core.model.heat import Turn, built_in_heat
from ccc_core.records.decisions import Withdrawal, fingerprint
from ccc_core.routing.pipeline import Outcome, Scored, ScoredStep, Signs
from ccc_core.threads import pile_ons
from ccc_core.threads.cache import Cache
from ccc_core.threads.entries import Note, checksum


class Followed(NamedTuple):
    outcome: Outcome
    recalls: list[Recall]
    """Earlier posts that have become part of a pile-on, and have to be decided again."""


def follow(cache: Cache, step: ScoredStep) -> Followed:
    if isinstance(step, BadRecord):
        return Followed(step, [])
    if isinstance(step, Withdrawal):
        return Followed(step, _forget(cache, step.comment_id))

    case, written = step.case, checksum(step.case.comment.text)
    held = cache.note(case.comment.id) or Note(id=case.comment.id)
    above = [cache.note(each.id) if each.cached and each.id else None for each in case.ancestors]
    is_same_text = held.checksum == written
    note = held if is_same_text else _without_its_text(held)
    note = note.model_copy(update={"checksum": written, "untold": False})
    if is_measured := not is_same_text or case.occasion == "parent_came":
        note = _with_heat(step, note, above)

    decision = step.given(Signs(note.heat))
    is_exempt = decision.rule and decision.route == "allow"
    if not is_exempt:
        parent = above[0] if above else None
        note = _in_a_pile_on(cache, step, note, held, parent)
        if parent and is_measured:
            note = _in_a_heating_line(step, note, held, parent)
        if parent and note.is_heating:
            cache.put(parent.model_copy(update={"heating_reply": note.id}))
        if note.pile_on or note.is_heating:
            decision = step.given(Signs(note.heat, note.is_heating, note.pile_on))
    return Followed(decision, _put(cache, note))


def _with_heat(step: Scored, note: Note, above: Iterable[Note | None]) -> Note:
    """An ancestor that was never scored, such as a row of a snapshot, is passed over."""
    case, weights = step.case, built_in_heat()
    if not (mood := step.reading.understood and weights.mood(case.post.own, step.reading.own)):
        return note
    posts = [(case.comment, mood)]
    for ancestor, noted in zip(case.ancestors, above, strict=True):
        if ancestor.cached and noted and noted.mood:
            posts.append((ancestor.cached, noted.mood))
    line = [Turn(each, post.author, post.version.written_at) for post, each in posts]
    return note.model_copy(update={"mood": mood, "heat": weights.of(line)})


def _in_a_pile_on(cache: Cache, step: Scored, note: Note, held: Note, parent: Note | None) -> Note:
    """A post stays in its pile-on until it is deleted, or edited into something calm."""
    rules, comment, reading = step.rules, step.case.comment, step.reading.own
    if note.target:
        cache.put(cache.answers(note.target))
        return note
    bar = pile_ons.Bar(rules.pile_on_threshold, rules.pile_on_authors, 60 * rules.pile_on_minutes)
    answer = pile_ons.answer_of(comment, reading, bar) if bar.authors else None
    if not answer or not (target := pile_ons.target_of(step.case, reading, parent)):
        return note
    pile_ons.add_answer(cache, target, answer)
    ids = pile_ons.pile_around(cache, target, answer, comment.version.place, bar)
    others = [other for each in ids if each != note.id and (other := cache.note(each))]
    name = held.pile_on if answer.hostility and held.target == target else None
    if ids and not name:
        name = next((each.pile_on for each in others if each.pile_on), fingerprint(target, note.id))
    joining = [each for each in others if not each.pile_on]
    for each in joining:
        cache.put(each.model_copy(update={"pile_on": name, "untold": True}))
    recalls = (*note.recalls, *(each.id for each in joining))
    return note.model_copy(update={"target": target, "pile_on": name, "recalls": recalls})


def _in_a_heating_line(step: Scored, note: Note, held: Note, parent: Note) -> Note:
    """Of a line of replies, only the first that is hot enough goes to review for it."""
    threshold = step.rules.heat_threshold
    is_hot = threshold is not None and note.heat is not None and note.heat >= threshold
    is_first = not (held.is_heated or parent.is_heated) and parent.heating_reply in (None, note.id)
    is_heating = is_hot and (held.is_heating or is_first)
    is_heated = is_hot or held.is_heated or parent.is_heated
    return note.model_copy(update={"is_heating": is_heating, "is_heated": is_heated})


def _forget(cache: Cache, comment_id: str) -> list[Recall]:
    held = cache.note(comment_id)
    return _put(cache, _without_its_text(held)) if held else []


def _without_its_text(note: Note) -> Note:
    """What is left is what other posts rely on."""
    kept = note.model_dump(include={"id", "recalls", "is_heated", "heating_reply"})
    return Note(**kept, former_target=note.target or note.former_target)


def _put(cache: Cache, note: Note) -> list[Recall]:
    """Any later step of the post recalls the same posts, since a replay may pass over this one."""
    if note.former_target and note.former_target != note.target:
        pile_ons.remove_answer(cache, note.former_target, note.id)
    untold = [other for each in note.recalls if (other := cache.note(each)) and other.untold]
    for other in untold:
        cache.put(other)
    cache.put(note.model_copy(update={"recalls": tuple(each.id for each in untold)}))
    return [Recall(kind="recall", comment_id=each.id) for each in untold]
