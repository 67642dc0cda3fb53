"""Moves a language's scores, so that one threshold raises as many false alarms in each."""

from collections.abc import Mapping

import numpy as np

from ccc_core.model.runtime import Arrays, Floats
from ccc_core.text.language import language_of

OTHER_LANGUAGES = "*"

_MOVED = ("abuse", "offends", "toxicity", "insult", "threat", "identity_attack")
# The post head's own bound on a logit.
_SUREST = 9.0


def line_for(lines: Mapping[str, float], text: str) -> float:
    return lines.get(language_of(text).likeliest, lines.get(OTHER_LANGUAGES, 0))


def redrawn(found: Arrays, line: float) -> Arrays:
    """The post head's answers, with the logit `line` at a chance of 0.5 and both ends in place."""

    def moved(logits: Floats) -> Floats:
        return np.interp(logits, [-_SUREST, line, _SUREST], [-_SUREST, 0, _SUREST]).astype("f4")

    logits = {name: moved(np.log(found[name] / (1 - found[name]))) for name in _MOVED}
    # The pair head takes the post's own `abuse` from the end of its embedding.
    embedding = np.concatenate([found["embedding"][:, :-1], logits["abuse"][:, None]], axis=1)
    chances = {name: 1 / (1 + np.exp(-each)) for name, each in logits.items()}
    return found | chances | {"embedding": embedding}
