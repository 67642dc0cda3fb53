"""One reading of a post whose sentences two models have shared."""

from ccc_core.model.scores import AGGRAVATING, Reading, Scores

# These say how a parent bears on the post, which only the first model has seen.
_OF_THE_THREAD = ("delta", "sensitivity")


def worse_of(first: Reading, second: Reading) -> Reading:
    """It has the scores that `first` has. `second` is of other sentences, read with no parent."""
    ours, theirs = first.scores.by_name(), second.scores.by_name()
    routed_on = "abuse" if "abuse" in ours else "toxicity"
    theirs |= dict.fromkeys((routed_on, "in_context"), second.scores.alone or 0)
    worse = {
        name: score
        for name, score in theirs.items()
        if name in ours and name not in _OF_THE_THREAD and score > ours[name]
    }
    still_explains = "in_context" not in worse or first.evidence in AGGRAVATING
    return Reading(
        scores=Scores.named(ours | worse),
        cut=first.cut or second.cut,
        evidence=first.evidence if still_explains else None,
        spans=tuple(sorted({*first.spans, *second.spans})),
    )
