"""Threads for a file whose records name only their parents, as Mastodon's do.

A thread is named after its topmost post. A reply waits until its parent has been placed, or
until the file ends.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from ccc_core.errors import BadRecord
from ccc_core.events.event import id_as_text
from ccc_core.events.files import Line
from ccc_core.events.parsing import load_json
from ccc_core.formats.common import with_fields
from ccc_core.formats.field_map import FieldMap
from ccc_core.formats.spec import Document, Options


class _Post(NamedTuple):
    line: Line
    id: str


def with_threads(lines: Iterable[Line], options: Options) -> Iterator[Line]:
    rest, fields, tree = iter(lines), options.fields, _Tree()
    if "thread_id" not in fields.paths:
        for line in rest:
            document = _document(line)
            if "thread_id" in document:  # Such a file names its threads, and may lack none.
                yield line
                break
            yield from _place(line, document, fields, tree)
    yield from tree.orphans()
    yield from rest


def _document(line: Line) -> Document:
    with suppress(BadRecord):
        if isinstance(document := load_json(line[1]), dict):
            return document
    return {}


def _place(line: Line, document: Document, fields: FieldMap, tree: "_Tree") -> Iterable[Line]:
    picked = fields.pick(document)
    try:
        post = _Post(line, id_as_text(picked.get("id")))
        parent = id_as_text(picked["parent_id"]) if picked.get("parent_id", "") != "" else None
    except ValueError:
        return [line]
    tells_parents = "parent_id" in fields.paths or "parent_id" in document
    # A bare delete of a post from outside this file must not be given a thread by guesswork.
    starts_thread = tells_parents and fields.action(picked) != "delete"
    return tree.add(post, parent) if parent or starts_thread or post.id in tree.parents else [line]


class _Tree:
    def __init__(self) -> None:
        self.parents: dict[str, str | None] = {}
        self._threads: dict[str, str] = {}
        self._waiting: dict[str, list[_Post]] = defaultdict(list)

    def add(self, post: _Post, parent: str | None) -> Iterator[Line]:
        parent = self.parents[post.id] = parent or self.parents.get(post.id)
        if parent is None or parent in self._threads:
            yield from self._release([post], self._threads[parent] if parent else post.id)
        else:
            self._waiting[parent].append(post)

    def orphans(self) -> Iterator[Line]:
        """Those under a parent that the file lacks, and then any whose parents form a loop."""
        for parent in sorted(self._waiting, key=self.parents.__contains__):
            yield from self._release(self._waiting.pop(parent, []), parent)

    def _release(self, posts: list[_Post], thread: str) -> Iterator[Line]:
        for (number, value), post_id in posts:  # The list grows by each post's replies.
            self._threads[post_id] = thread
            posts += self._waiting.pop(post_id, [])
            yield number, with_fields(value, {"thread_id": thread})
