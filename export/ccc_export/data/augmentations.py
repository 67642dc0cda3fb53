"""Labels that follow from others, and variations that keep a label true."""

import random
import re
from collections.abc import Sequence
from dataclasses import replace

from ccc_core.events.languages import ENGLISH
from ccc_export.data.example import Example

_CALM = dict.fromkeys(("insult", "threat", "identity_attack", "profanity", "hostile"), 0)
_STANCES = ("agrees", "cheers", "objects", "hostile")
_CALM_BELOW = 0.1
_UNNAMED = re.compile(r"\b(they|them|em|it|those|these|lot|all)\b", re.IGNORECASE)
_SWEARING = re.compile(r"fuck|shit|\b(cunt|asshole|arsehole|dickhead|twat|wanker|goddamn)", re.I)
_LONG_WORD = re.compile(r"[^\W\d_]{4,}")
_ENDINGS = ("", "", ".", ".", "!", "!!", "...", " lol")
_ADDRESSEES = ("@user ", "@user ", "Sam, ", "Maria, ", "Look, ", "mate ", "OK, ", "honestly ")


def completed(example: Example) -> Example:
    """Few posts are rated for every label."""
    labels, implied = example.labels, dict[str, float]()
    if labels.get("toxicity", 1) < _CALM_BELOW:
        implied |= _CALM
    if not _UNNAMED.search(example.text):
        implied["hostile"] = 0
    if labels.get("agrees") == 0:
        implied["cheers"] = 0
    if labels.get("identity_attack", 0) >= 0.5:
        implied["about_people"] = 1
    swearing = {"profanity": 1} if _SWEARING.search(example.text) else {}
    return replace(example, labels={**implied, **labels, **swearing})


def varied(example: Example, calm: Sequence[str], rng: random.Random) -> Example:
    """Written lines are few and tidy. The model must not know them by their shape."""
    text, labels = example.text, example.labels
    if rng.random() < 0.5:
        text = text.rstrip(".!") + rng.choice(_ENDINGS)
    # Only the other languages' encoder sees case.
    if example.language != ENGLISH:
        text = rng.choices([text, text.lower(), text.capitalize(), text.upper()], [5, 2, 6, 1])[0]
    if rng.random() < 0.15:
        text = text.replace("'", "")
    if rng.random() < 0.12:
        text = rng.choice(_ADDRESSEES) + text
    if calm and rng.random() < (0.15 if labels.get("abuse", 0) >= 0.5 else 0.04):
        # With no full stop between them, the two are read as one sentence.
        first, second = rng.sample([text, rng.choice(calm)], 2)
        text = f"{first.rstrip('.!?')} {second}"
        labels = {name: label for name, label in labels.items() if name not in _STANCES}
    return replace(example, text=text, labels=labels)


def misspelt(text: str, rng: random.Random) -> str:
    """With disguises that the reader may fail to undo, in about a third of its longer words."""

    def disguised(word: re.Match[str]) -> str:
        at = rng.randrange(1, len(word[0]) - 1)
        start, letter, following, end = word[0][:at], *word[0][at : at + 2], word[0][at + 2 :]
        middles = ("", letter * 2, "*", f"{letter} ", "x")
        middle = rng.choice([following + letter, *(each + following for each in middles)])
        return start + middle + end if rng.random() < 0.35 else word[0]

    return _LONG_WORD.sub(disguised, text)
