"""Reads a post with its parent and its quotes, each sentence by a model that knows its language."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ccc_core.markup import Post
from ccc_core.model.merging import worse_of
from ccc_core.model.scores import Reading, Scorer
from ccc_core.text.language import Language, in_thread, language_of
from ccc_core.text.mixed import Aside, asides, only, without

# Words that may well be English are the main model's to judge, unless the other is this sure. It
# takes many a word of slang for an insult, and so is believed sooner where the word is a known one.
_SURE, _SURE_OF_A_RUDE_WORD = 0.99, 0.6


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


class _Read(NamedTuple):
    reading: Reading
    scorers: list[Scorer]
    understood: bool


@dataclass(frozen=True)
class Models:
    """`multilingual` takes whatever `main` was not tested on."""

    main: Scorer
    multilingual: Scorer | None = None

    def for_languages(self, *languages: Language) -> Scorer:
        knows_all = all(each.likeliest in self.main.languages for each in languages)
        return self.main if knows_all or not self.multilingual else self.multilingual

    def understands(self, language: Language) -> bool:
        """In Latin letters, only Hindi has met real posts."""
        is_proven = not language.romanised or language.likeliest == "hi"
        return is_proven and language.likeliest in self.for_languages(language).languages

    def check_probes(self) -> None:
        for scorer in filter(None, (self.main, self.multilingual)):
            scorer.check_probes()

    def read(
        self, post: Passage, parent: Passage | None = None, community: str | None = None
    ) -> Reading:
        return self._read(post, parent, community).reading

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
        reads = [self._read(own, each, community) for each in parents or [None]]
        quote = self._read(quoted, None, community) if quoted else None
        names = (each.name for read in filter(None, [*reads, quote]) for each in read.scorers)
        return ThreadReading(
            own=max((each.reading for each in reads), key=lambda each: each.scores.in_context or 0),
            quote=quote.reading if quote else None,
            scorer=self.for_languages(language),
            understood=reads[0].understood,
            models=tuple(dict.fromkeys(names)),
        )

    def _read(self, post: Passage, parent: Passage | None, community: str | None) -> _Read:
        """The post's own model reads what it can, and the other one the sentences that are its."""
        first, found = self.for_languages(post.language), asides(*post)
        named = [each.language for each in found if each.language and each.language.code]
        understood = all(map(self.understands, [post.language, *named]))
        second = self.multilingual if first is self.main else self.main
        theirs = [each for each in found if self._scorer_of(each) is second]
        if not (second and theirs):
            return _Read(*self._read_by(first, post, parent, community), understood)
        # A word such as the French "retard" would alarm a model that does not know the language.
        unread = [each.span for each in theirs if _is_lost_on(first, each)]
        rest = post._replace(text=without(post.text, unread))
        reading, scorers = self._read_by(first, rest, parent, community)
        for bar in sorted(set(map(_bar, theirs))):
            text = only(post.text, (each.span for each in theirs if _bar(each) == bar))
            other = second.read(text).in_community(community)
            reading = worse_of(reading, other) if other.scores.highest >= bar else reading
        return _Read(reading, [*scorers, second], understood)

    def _scorer_of(self, aside: Aside) -> Scorer | None:
        return self.for_languages(aside.language) if aside.language else self.multilingual

    def _read_by(
        self, alone: Scorer, post: Passage, parent: Passage | None, community: str | None
    ) -> tuple[Reading, list[Scorer]]:
        """One model must read both halves of a pair. The post's own scores do not follow it."""
        if parent is None:
            return alone.read(post.text).in_community(community), [alone]
        together = self.for_languages(post.language, parent.language)
        reading = together.read(post.text, parent.text).in_community(community)
        if together is alone:
            return reading, [alone]
        own = alone.read(post.text).in_community(community)
        scores = own.scores.model_copy(update={"in_context": reading.scores.in_context})
        return own._replace(scores=scores, evidence=reading.evidence), [alone, together]


def _bar(aside: Aside) -> float:
    """The score from which the second model's reading counts."""
    return 0 if aside.language else _SURE_OF_A_RUDE_WORD if aside.is_rude else _SURE


def _is_lost_on(scorer: Scorer, aside: Aside) -> bool:
    language = None if aside.has_english else aside.language
    return language is not None and language.likeliest not in scorer.languages


def with_languages(
    post: Post, parent: str | None, stated: str | None = None
) -> tuple[Language, Passage | None]:
    """For a post whose thread is one parent at most. Either lends its language to the other."""
    own = language_of(post.as_parent, stated)
    if not parent:
        return own, None
    above = language_of(parent)
    return in_thread(own, [above]), Passage(parent, in_thread(above, [own]))
