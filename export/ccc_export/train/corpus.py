"""A recipe's data, with no post that any file holds back among those that are learnt."""

import random
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from ccc_core.errors import CccError
from ccc_export.data.example import Example, Part, identity
from ccc_export.data.reader import LABEL_COLUMNS, read_examples
from ccc_export.data.relabelled import RELABELLED, relabelled
from ccc_export.data.romanised import latin_copies
from ccc_export.data.written import WRITTEN, Written
from ccc_export.progress import say
from ccc_export.train.recipe import Recipe, Source

_FEWEST_VALIDATION_POSTS = 5


class Corpus:
    def __init__(self, recipe: Recipe) -> None:
        self._recipe, self.sources = recipe, dict(recipe.sources)
        found = {name: read_source(name, source, recipe) for name, source in self.sources.items()}
        if recipe.relabelled:
            # Labels from raters with a line of their own mean nothing outside their source.
            everything = (
                replace(example, labels={}) if self.sources[name].own_line else example
                for name, examples in found.items()
                for example in examples
            )
            found[RELABELLED] = list(relabelled(everything, recipe.relabelled.file))
            self.sources[RELABELLED] = recipe.relabelled
        self.sources[WRITTEN] = Source(file=Path(WRITTEN), rows=recipe.written_rows)
        held_out = {
            identity(text)
            for examples in found.values()
            for example in examples
            if example.part != "train"
            for text in (example.text, example.parent)
        }
        self.train: dict[str, list[Example]] = {}
        self.validation: list[Example] = []
        self.held_back: list[Example] = []
        """Validation posts, with labels or without."""
        for name, examples in found.items():
            rng = random.Random(f"{recipe.seed}/{name}")
            rng.shuffle(examples)
            learnable = [each for each in examples if identity(each.text) not in held_out]
            if copies := latin_copies(learnable, recipe.romanised):
                rng.shuffle(learnable := learnable + copies)
            self.train[name] = [each for each in learnable if each.text]
            held_back = [each for each in examples if each.part == "validation"]
            most = self.sources[name].validation
            self.held_back += held_back[:most]
            self.validation += [each for each in held_back if each.labels][:most]

    def written(self, part: Part, rng: random.Random) -> list[Example]:
        if not self._recipe.written_rows:
            return []
        examples = Written(part, *self._recipe.languages).examples(rng)
        return examples + latin_copies(examples, self._recipe.romanised)

    def natural(self, examples: Iterable[Example]) -> list[Example]:
        return [each for each in examples if self.sources[each.source].natural]

    def require_labels(self, recipe: Recipe) -> None:
        posts = [each for examples in self.train.values() for each in examples]
        if not any(each.labels for each in (*posts, *self.validation)):
            languages, columns = ", ".join(recipe.languages), ", ".join(LABEL_COLUMNS)
            raise CccError(f"no post in {languages} has a label; the columns for one are {columns}")
        counts = f"{len(posts):,} posts to train on and {len(self.validation):,} to validate on"
        if not posts or len(self.validation) < _FEWEST_VALIDATION_POSTS:
            raise CccError(
                f"too few labelled posts: {counts}, of {_FEWEST_VALIDATION_POSTS} needed"
            )
        say(counts)


def read_source(name: str, source: Source, recipe: Recipe) -> list[Example]:
    examples = []
    for example in read_examples(source.file, source.markup):
        labels = {**source.assume, **example.labels}
        # Under an abusive parent, what the raters saw may not be the post's own doing.
        usable = labels.keys() - ({"in_context"} if labels.get("parent_toxicity") else set())
        for label, others in source.stand_ins.items():
            if other := next((each for each in others if each in usable), None):
                labels.setdefault(label, labels[other])
        if labels.get("abuse") == 0:
            labels = source.assume_if_calm | labels
        if example.language in recipe.languages and source.kind in (None, example.kind):
            examples.append(replace(example, labels=labels, source=name))
    return examples
