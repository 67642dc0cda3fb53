"""The model-written posts that come with the package, which teach what public data does not."""

import random
import re
from pathlib import Path

from ccc_core.events.languages import ENGLISH
from ccc_export.data.splits import Part, draw

FOLDER = Path(__file__).parents[1] / "written"
VALIDATION_SHARE = 0.12

_SLOT = re.compile(r"\{(group|member|people|things)\}")


class Written:
    """One part's lines, by kind. Validation holds back whole lines, and fillers too."""

    def __init__(self, part: Part, *languages: str) -> None:
        """With no language named, English. Only English has every kind, and slots."""
        self._part = part
        self._folder = FOLDER / ("test" if part == "test" else "train")
        self._languages = languages or (ENGLISH,)

    def lines(self, kind: str) -> list[str]:
        names = (f"{'.' if each == ENGLISH else each}/{kind}.txt" for each in self._languages)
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
