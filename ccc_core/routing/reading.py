"""Reads a post with its parent and its quotes, each by a model that knows its language."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ccc_core.markup import Post
from ccc_core.model.scores import Reading, Scorer
from ccc_core.text.language import Language, in_thread, language_of


class Passage(NamedTuple):
    text: str
    language: Language


class ThreadReading(NamedTuple):
    own: Reading
    """Of the author's own words."""
    quote: Reading | None
    scorer: Scorer
    """The one that read those words."""
    understood: bool
    models: tuple[str, ...] = ()
    """The names of all that read it, that one first."""


@dataclass(frozen=True)
class Models:
    """`multilingual` takes whatever `main` was not tested on."""

    main: Scorer
    multilingual: Scorer | None = None

    def for_languages(self, *languages: Language) -> Scorer:
        knows_all = all(each.likeliest in self.main.languages for each in languages)
        return self.main if knows_all or not self.multilingual else self.multilingual

    def understands(self, language: Language) -> bool:
        return language.likeliest in self.for_languages(language).languages

    def check_probes(self) -> None:
        for scorer in filter(None, (self.main, self.multilingual)):
            scorer.check_probes()

    def read(
        self, post: Passage, parent: Passage | None = None, community: str | None = None
    ) -> Reading:
        """One model must read both halves of a pair. The post's own scores do not follow it."""
        alone = self.for_languages(post.language)
        if parent is None:
            return alone.read(post.text).in_community(community)
        together = self.for_languages(post.language, parent.language)
        reading = together.read(post.text, parent.text).in_community(community)
        if together is alone:
            return reading
        own = alone.read(post.text).in_community(community)
        scores = own.scores.model_copy(update={"in_context": reading.scores.in_context})
        return own._replace(scores=scores, evidence=reading.evidence)

    def read_in_thread(
        self, post: Post, language: Language, parent: Passage | None, community: str | None = None
    ) -> ThreadReading:
        """A quoted passage is a parent too. The one under which the post is worse counts."""
        quoted = None
        if post.quoted:
            quoted = Passage(post.quoted, in_thread(language_of(post.quoted), [language]))
        parents: Sequence[Passage | None] = [
            each for each in (parent, quoted) if each and each.text
        ]
        own = Passage(post.own, language)
        readings = (self.read(own, each, community) for each in parents or [None])
        return ThreadReading(
            own=max(readings, key=lambda reading: reading.scores.in_context or 0),
            quote=self.read(quoted, None, community) if quoted else None,
            scorer=self.for_languages(language),
            understood=self.understands(language),
            models=(self.for_languages(language).name,),
        )


def with_languages(
    post: Post, parent: str | None, stated: str | None = None
) -> tuple[Language, Passage | None]:
    """For a post whose thread is one parent at most. Either lends its language to the other."""
    own = language_of(post.as_parent, stated)
    if not parent:
        return own, None
    above = language_of(parent)
    return in_thread(own, [above]), Passage(parent, in_thread(above, [own]))
