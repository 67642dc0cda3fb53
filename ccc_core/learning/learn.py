"""From a forum's past decisions to a bundle, if one does better on threads that it has not seen."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from ccc_core.errors import CccError
from ccc_core.learning.fitting import FREEDOMS, Freedom, Lesson, fit
from ccc_core.learning.history import Past, Precedent, learnt_by
from ccc_core.learning.holding_back import held_back
from ccc_core.learning.labels import FEWEST_LABELS, FEWEST_OF_A_CLASS, are_enough
from ccc_core.learning.lessons import Unshown, lessons_from, tempered, unshown
from ccc_core.learning.measures import Judgements, Mask
from ccc_core.model import OnnxScorer
from ccc_core.model.bundle import LINE_FILE, Bundle, checksums
from ccc_core.model.manifest import Learnt, Marks
from ccc_core.model.own_line import OwnLine
from ccc_core.model.scores import Scores
from ccc_core.rollout.intervals import Array

_FOLDS = 3
# Shuffled labels get this far about twice in ten thousand tries.
_STANDARD_ERRORS = 3.5
_LEAST_GAIN, _AUC_NOISE = 0.02, 0.005
_FLAGGED = 0.5


class NotBetter(CccError):
    def __init__(self, cause: str) -> None:
        super().__init__(f"nothing was written: {cause}")


def learn(
    past: Past,
    folder: Path,
    scorer: OnnxScorer,
    label: str,
    progress: Callable[[Sequence[Precedent]], Iterable[Precedent]] = iter,
) -> Bundle:
    """`scorer` runs the bundle in `folder`. A head that it has must be beaten, and is replaced."""
    if not scorer.manifest.cut_offs:
        raise CccError(f"{scorer.name} is too old to learn: that needs a bundle of format 4")
    judged = [each for each in past.posts if each.judgement]
    removed = sum(each.judgement.removed for each in judged if each.judgement)
    if not are_enough(removed, kept := len(judged) - removed):
        raise CccError(
            f"too few labels: {removed:,} posts were removed and {kept:,} kept. "
            f"It takes {FEWEST_LABELS}, and {FEWEST_OF_A_CLASS} of each"
        )
    later, threads = held_back(judged, ~learnt_by(scorer.line, judged))
    lessons = lessons_from(progress(judged), scorer)
    school = _School(lessons, unshown(lessons, past, scorer))

    folds = np.random.default_rng(0).permutation(threads.max() + 1)[threads] % _FOLDS
    freedom, unseen = school.choose(~later, folds)
    after = school.scores(school.fit(~later, freedom), later)
    unseen[later] = _in_thread(after)
    if school.past.beyond_chance(unseen) < _STANDARD_ERRORS:
        raise NotBetter("the labels follow the posts no better than chance would; check --label")
    old, new = (school.marks(each, later) for each in (school.scores(scorer.line, later), after))
    if new.log_loss > old.log_loss * (1 - _LEAST_GAIN) or new.auc < old.auc - _AUC_NOISE:
        raise NotBetter(
            f"on the {later.sum():,} latest posts, the new model is no better. Its AUC is "
            f"{new.auc:.1%} against {old.auc:.1%}, and its log loss {new.log_loss:.3f} against "
            f"{old.log_loss:.3f}"
        )

    marks = np.unique([each.mark for each in judged]).astype(np.uint32)
    line = replace(school.fit(np.ones_like(later), freedom), learnt_from=marks)
    learnt = Learnt(
        at=datetime.now(UTC),
        base=scorer.name,
        posts=len(judged),
        removed=removed,
        anchors=len(school.unshown.anchors),
        communities=list(line.communities),
        held_back=int(later.sum()),
        before=old,
        after=new,
    )
    base = Bundle.read(folder)
    files = {**base.files, LINE_FILE: line.dump()}
    changes = {"label": label, "learnt": learnt, "checksums": checksums(files)}
    return Bundle(base.manifest.model_copy(update=changes), files)


class _School:
    def __init__(self, lessons: list[Lesson], unshown: Unshown) -> None:
        self._lessons, self.unshown = lessons, unshown
        targets, weights = np.array([(each.target, each.weight) for each in lessons], float).T
        self.past = Judgements(targets > 0, weights)

    def fit(self, chosen: Mask, freedom: Freedom) -> OwnLine:
        line = fit(tempered([*self._among(chosen), *self.unshown.anchors]), freedom)
        return replace(line, shown_from=max(line.shown_from, 0)) if self.unshown.is_blind else line

    def scores(self, line: OwnLine | None, chosen: Mask) -> list[Scores]:
        """By the code that routes, so with all that a head may not undo."""
        return [_scores(line, each) for each in self._among(chosen)]

    def choose(self, chosen: Mask, folds: np.ndarray) -> tuple[Freedom, Array]:
        """The freedom that does best in cross-validation, and the scores that it gave there."""
        tried = {freedom: np.zeros(len(chosen)) for freedom in FREEDOMS}
        for fold in np.unique(folds[chosen]):
            unseen = chosen & (folds == fold)
            for freedom, scores in tried.items():
                line = self.fit(chosen & ~unseen, freedom)
                scores[unseen] = _in_thread(self.scores(line, unseen))
        past = self.past.among(chosen)
        return min(tried.items(), key=lambda each: past.log_loss(each[1][chosen]))

    def marks(self, scores: list[Scores], chosen: Mask) -> Marks:
        past, chances = self.past.among(chosen), _in_thread(scores)
        flagged = np.array([each.highest >= _FLAGGED for each in scores])
        auc, recall, precision = past.auc(chances), past.recall(flagged), past.precision(flagged)
        assert auc and recall
        return Marks(
            auc=auc.value,
            auc_interval=(auc.low, auc.high),
            log_loss=past.log_loss(chances),
            recall=recall.value,
            precision=precision.value if precision else None,
            flagged=float(np.average(flagged, weights=past.weight)),
        )

    def _among(self, chosen: Mask) -> list[Lesson]:
        return [self._lessons[at] for at in np.flatnonzero(chosen)]


def _scores(line: OwnLine | None, lesson: Lesson) -> Scores:
    reading, features, terms, parent = lesson.clues
    if line:
        reading = line.redraw(reading, line.lean(features, terms), parent)
    return reading.in_community(lesson.community).scores


def _in_thread(scores: list[Scores]) -> Array:
    return np.array([each.in_thread for each in scores])
