"""A scorer whose answers a test can choose, for logic that does not depend on the model."""

from dataclasses import dataclass

from ccc_core.errors import CccError
from ccc_core.model.scores import Reading, Scores
from ccc_core.model.stance import Stance
from ccc_core.routing.policy import lottery


@dataclass
class KeywordScorer:
    """`sensitive`, `darker` and `toxic` in a post raise that score. `poison` raises an error.

    Like an older bundle it has no `abuse`, so its toxicity stands in.
    """

    name: str = "keywords"
    healthy: bool = True
    languages = ("en",)

    def read(self, text, parent=None):
        return Reading(self.score(text))

    def score(self, text):
        if "poison" in text:
            raise RuntimeError(text)
        return Scores(
            delta=-0.3 if "darker" in text else 0.3,
            sensitivity=0.99 if "sensitive" in text else 0.1,
            toxicity=0.8 if "toxic" in text else 0.1,
        )

    def sensitivity_threshold(self, review_budget):
        return 1 - review_budget

    def check_probes(self):
        if not self.healthy:
            raise CccError("the probes fail")


class ThreadScorer(KeywordScorer):
    """A post that says `agreed` is abusive under a parent that says `hateful`."""

    def read(self, text, parent=None):
        if parent is None:
            return Reading(self.score(text))
        agrees = "agreed" in text and "hateful" in parent
        scores = self.score(text).model_copy(update={"in_context": 0.9 if agrees else 0.1})
        return Reading(scores, evidence="agrees_with_abuse" if agrees else None)


class ArbitraryScorer(KeywordScorer):
    """Two of them, by different names, agree only by chance."""

    def score(self, text):
        sensitivity, toxicity = (lottery(self.name + output, text) for output in "st")
        return Scores(delta=0, sensitivity=sensitivity, toxicity=toxicity)


class MoodScorer(KeywordScorer):
    """As a bundle of today. A post `sneers` at someone in its thread, or `mocks` someone absent."""

    def read(self, text, parent=None):
        abuse = 0.8 if "toxic" in text else 0.3 if "sneers" in text or "mocks" in text else 0.01
        values = dict.fromkeys(("abuse", "toxicity", "insult"), abuse) | {"sensitivity": 0.1}
        values |= dict.fromkeys(("threat", "identity_attack", "profanity"), 0)
        attacks = 0 if "mocks" in text else abuse
        evidence = {"cheers": "agrees_with_abuse", "objects": "objects_to_abuse"}
        return Reading(
            Scores.named(values | ({"in_context": abuse} if parent else {})),
            evidence=next((evidence[word] for word in evidence if word in text and parent), None),
            stance=Stance(attacks, attacks, 0.1, 0.1),
        )
