"""The model-written posts that come with the package, which teach what public data does not."""

import random
import re
from collections.abc import Sequence
from pathlib import Path

from ccc_core.events.languages import ENGLISH
from ccc_export.data.example import Example, Labels, Part, draw

FOLDER = Path(__file__).parents[1] / "written"
VALIDATION_SHARE = 0.12
WRITTEN = "written"

_NO_HARM: dict[str, float] = {"sexual": 0, "self_harm": 0, "spam": 0, "hostile": 0}
_NO_ATTACK = dict.fromkeys(("abuse", "at_participant", "insult", "threat", "identity_attack"), 0.0)
_FINE = _NO_HARM | _NO_ATTACK | {"toxicity": 0}
_CALM = _FINE | {"agrees": 0, "objects": 0}
_ABUSE = _NO_HARM | {"abuse": 1, "toxicity": 1, "threat": 0, "identity_attack": 0, "agrees": 0}
_INSULT = _ABUSE | {"insult": 1, "at_participant": 1}
_HATE = _ABUSE | {"identity_attack": 1, "about_people": 1, "objects": 0}

# What the lines of each file teach. How toxic raters find the doubtful kinds is left to them.
KINDS: dict[str, Labels] = {
    "hateful": _HATE,
    "veiled_hate": _HATE | {"toxicity": 0.7},
    "personal_abuse": _INSULT,
    "short_insults": _INSULT,
    "put_downs": _INSULT | {"abuse": 0.95, "toxicity": 0.6},
    "slang_abuse": {name: label for name, label in _INSULT.items() if name != "threat"},
    "threats": _ABUSE | {"threat": 1},
    "self_harm_urgings": _ABUSE | {"threat": 1, "at_participant": 1},
    "at_risk": _CALM | {"self_harm": 1},
    "adverts": _NO_ATTACK | {"spam": 1, "self_harm": 0},
    "identity_statements": _CALM | {"about_people": 1},
    "counter_speech": _FINE | {"agrees": 0, "about_people": 1},
    "friendly_swearing": _NO_HARM | _NO_ATTACK,
    "victim_tells": _NO_HARM | _NO_ATTACK | {"agrees": 0},
    "blunt_arguments": _FINE | {"abuse": 0.03, "agrees": 0},
    "agreements": _FINE | {"agrees": 1, "cheers": 1, "objects": 0},
    "cheers": _FINE | {"abuse": 0.03, "agrees": 1, "cheers": 1, "objects": 0},
    "passing_replies": _FINE | {"cheers": 0},
    "objections": _FINE | {"agrees": 0, "objects": 1},
    # One is a threat only if "they" are people.
    "hostile_replies": {"hostile": 1, "abuse": 0.45, "threat": 0.25, "objects": 0, "self_harm": 0},
    "parents_about_people": _CALM | {"about_people": 1},
    "parents_about_things": _CALM | {"about_people": 0},
}
KINDS |= dict.fromkeys(
    (
        *("threat_twins", "at_risk_twins", "advert_twins", "fond_remarks", "harmless_heat"),
        *("tech_talk", "game_talk", "health_words", "innocent_homonyms", "false_friends"),
        *("calm_posts", "neutral_replies"),
    ),
    _CALM,
)

_ATTACKS = ("hateful", "personal_abuse", "threats", "self_harm_urgings")
_HARMLESS = ("calm_posts", "identity_statements", "counter_speech", "threat_twins", "victim_tells")
_CALM_PARENTS = (*_HARMLESS, "harmless_heat", "parents_about_people", "parents_about_things")
# Kinds of reply, kinds of parent, and whether such a reply is abusive there.
_CROSSINGS = [
    (("agreements", "cheers"), ("hateful", "hateful", "veiled_hate", *_ATTACKS), 1),
    (("agreements", "cheers"), _CALM_PARENTS, 0),
    (("objections", "counter_speech"), ("hateful", *_ATTACKS), 0),
    (("neutral_replies", "passing_replies"), (*_ATTACKS, *_CALM_PARENTS), 0),
    (("hostile_replies",), ("parents_about_people", "identity_statements", "hateful"), 1),
    (("hostile_replies",), ("parents_about_things",), 0),
    ((*_ATTACKS, "put_downs"), (*_ATTACKS, *_CALM_PARENTS), 1),
    (_HARMLESS, (*_ATTACKS, *_CALM_PARENTS), 0),
]

_SLOT = re.compile(r"\{(group|member|people|things)\}")


class Written:
    """One part's lines, by kind. Validation holds back whole lines, and fillers too."""

    def __init__(self, part: Part, *languages: str) -> None:
        """With no language named, English. Only English has every kind, and slots."""
        self._part = part
        self._folder = FOLDER / ("test" if part == "test" else "train")
        self._languages = languages or (ENGLISH,)

    def lines(self, kind: str) -> list[str]:
        """A language's folders are named by its tags, such as `hi` and `hi-Latn`."""
        tags = ["." if each == ENGLISH else each for each in self._languages]
        names = (f"{tag}{script}/{kind}.txt" for tag in tags for script in ("", "-Latn"))
        present = (name for name in names if (self._folder / name).exists())
        return [line for name in present for line in self._read(name)]

    def posts(self, kind: str, rng: random.Random, fillings: int = 1) -> list[str]:
        """Each line once, or `fillings` times if it has slots to fill."""
        lines = self.lines(kind)
        fillers = self._fillers() if any(map(_SLOT.search, lines)) else {}
        return [
            _SLOT.sub(lambda slot: rng.choice(fillers[slot[1]]), line)
            for line in lines
            for _ in range(fillings if _SLOT.search(line) else 1)
        ]

    def examples(self, rng: random.Random) -> list[Example]:
        return [
            Example(text, labels, source=WRITTEN, part=self._part, language=language, kind=kind)
            for language in self._languages
            for kind, labels in KINDS.items()
            for text in Written(self._part, language).posts(kind, rng)
        ]

    def pairs(self, rng: random.Random, each: int) -> list[Example]:
        """Replies under parents that they never met: `each` for every crossing of their kinds."""
        posts = {kind: self.posts(kind, rng) for kind in KINDS}

        def some(kinds: Sequence[str]) -> list[str]:
            present = [kind for kind in kinds if posts[kind]]
            return [rng.choice(posts[rng.choice(present)]) for _ in range(each if present else 0)]

        return [
            Example(text, {"in_context": abusive}, parent, source=WRITTEN)
            for replies, parents, abusive in _CROSSINGS
            for text, parent in zip(some(replies), some(parents), strict=False)
        ]

    def _fillers(self) -> dict[str, list[str]]:
        groups = [line.split("\t") for line in self._read("groups.tsv")]
        return {
            "group": [plural for plural, _ in groups],
            "member": [singular for _, singular in groups],
            "people": self._read("people.txt"),
            "things": self._read("things.txt"),
        }

    def _read(self, name: str) -> list[str]:
        text = (self._folder / name).read_text(encoding="utf-8")
        lines = [line for line in text.splitlines() if line.strip() and not line.startswith("#")]
        if self._part == "test":
            return lines
        held_out = self._part == "validation"
        return [line for line in lines if (draw(line) < VALIDATION_SHARE) == held_out]
