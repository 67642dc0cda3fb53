"""The files that a study was given."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ccc_core.errors import CccError
from ccc_core.events.event import Markup
from ccc_export.data.example import Example
from ccc_export.data.reader import fingerprint, read_examples


@dataclass(frozen=True)
class Sources:
    rated: Sequence[Path]
    toxicity: Sequence[Path] = ()
    markup: Markup = "plain"

    def rated_posts(self) -> list[Example]:
        return self._read(self.rated, "s_ic", "the columns tox_codes_oc and tox_codes_ic")

    def toxicity_posts(self) -> list[Example]:
        return self._read(self.toxicity, "toxicity", "a column named toxicity or share_confirming")

    def fingerprints(self) -> dict[str, dict[str, str]]:
        """File names by SHA-256, which identifies the data without revealing where it lay."""
        kinds = {"rated": self.rated, "toxicity": self.toxicity}
        return {
            kind: {fingerprint(path): path.name for path in paths}
            for kind, paths in kinds.items()
            if paths
        }

    def _read(self, paths: Sequence[Path], label: str, columns: str) -> list[Example]:
        posts = []
        for path in paths:
            posts += read_examples(path, self.markup)
            if not all(label in post.labels for post in posts):
                raise CccError(f"{path} needs {columns}, filled in on every row")
        return posts
