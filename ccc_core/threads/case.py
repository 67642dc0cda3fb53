"""A comment with its thread, and the texts of both as the model and a moderator read them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Literal, Self

from ccc_core.markup import Post, Reading, read, read_with_links
from ccc_core.records.decisions import Ancestor, Context, Status, fingerprint
from ccc_core.text.language import Language, in_thread, language_of
from ccc_core.threads.ancestors import Excerpt, find_ancestors
from ccc_core.threads.cache import Cache
from ccc_core.threads.entries import Comment, SeenParent
from ccc_core.threads.naming import thread_of

Occasion = Literal["new", "again", "parent_came", "recalled", "ancestor_erased"]


@dataclass(frozen=True)
class Case:
    """Its texts are prepared on first use, which in a worker is off the event loop."""

    comment: Comment
    status: Status
    ancestors: Sequence[Excerpt]
    revision: int
    occasion: Occasion

    @classmethod
    def of(cls, cache: Cache, comment: Comment, offset: int, occasion: Occasion) -> Self:
        status, ancestors = find_ancestors(cache, comment)
        if (thread_id := thread_of(cache, comment)) != comment.thread_id:
            comment = comment.model_copy(update={"thread_id": thread_id})
        return cls(comment, status, ancestors, offset + comment.revision_lift, occasion)

    @property
    def read_under(self) -> list[SeenParent]:
        """The model still reads a parent that is gone, though no record shows it."""
        seen = self.comment.parent_seen or self.comment.parent_to_forget
        return [each.seen for each in self.ancestors] or ([seen] if seen else [])

    @property
    def post(self) -> Post:
        return self._own.post

    @property
    def links(self) -> tuple[str, ...]:
        return self._own.shown_links

    @property
    def searchable(self) -> str:
        """What the watchlist reads: the whole text, and where each of its links points."""
        return self._own.searchable

    @property
    def text_digest(self) -> str:
        return fingerprint(self.comment.id, self.comment.text)

    @property
    def parent(self) -> str | None:
        return self._thread[0][0].as_parent if self._thread else None

    @cached_property
    def language(self) -> Language:
        return in_thread(self._own_language, self._languages_above())

    @property
    def parent_language(self) -> Language:
        above = self._languages_above()
        return in_thread(next(above, Language()), chain(above, [self._own_language]))

    @property
    def context(self) -> Context:
        ancestors = (
            Ancestor(
                id=each.id,
                text=post.whole,
                truncated=each.seen.truncated,
                author=each.cached.author if each.cached else None,
                written_at=each.seen.version.written_at if each.seen.version else None,
                links=links,
            )
            for each, (post, links) in zip(self.ancestors, self._thread, strict=False)
        )
        top = self.ancestors[-1].cached if self.ancestors else None
        more_above = bool(top and top.parent_id)
        return Context(status=self.status, ancestors=tuple(ancestors), more_above=more_above)

    def _languages_above(self) -> Iterator[Language]:
        for each, (post, _) in zip(self.read_under, self._thread, strict=True):
            yield language_of(post.as_parent, each.language)

    @cached_property
    def _own_language(self) -> Language:
        return language_of(self.post.as_parent, self.comment.language)

    @cached_property
    def _own(self) -> Reading:
        return read(self.comment.text, self.comment.markup)

    @cached_property
    def _thread(self) -> list[tuple[Post, tuple[str, ...]]]:
        return [read_with_links(each.text, each.markup) for each in self.read_under]
