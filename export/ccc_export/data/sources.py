"""The files that one command was given."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from ccc_core.errors import CccError
from ccc_core.events.event import Markup
from ccc_export.data.files import read_rated, read_toxicity
from ccc_export.data.splits import Split
from ccc_export.progress import say


@dataclass(frozen=True)
class Sources:
    rated: Sequence[Path]
    toxicity: Sequence[Path] = ()
    unlabelled: Sequence[Path] = ()
    corpus: Sequence[Path] = ()
    markup: Markup = "plain"

    def split(self) -> Split:
        rated = read_rated(self.rated, self.markup)
        split = Split.by_text(rated, read_toxicity(self.toxicity, self.markup))
        say(
            f"{len(split.train)} posts to train on, {len(split.validation)} to validate on, "
            f"{len(split.test)} kept for testing"
        )
        return split

    def require_known(self, names: Iterable[str]) -> None:
        known = ["rated", "toxicity", "toxic", "unlabelled", *(path.stem for path in self.corpus)]
        if unknown := set(names).difference(known):
            raise CccError(f"no source is named {min(unknown)}; there are {', '.join(known)}")

    def fingerprints(self) -> dict[str, dict[str, str]]:
        """File names by SHA-256, which identifies the data without revealing where it lay."""
        return {
            kind: {fingerprint(path): path.name for path in paths}
            for kind, paths in vars(self).items()
            if paths and kind != "markup"
        }


def fingerprint(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()
