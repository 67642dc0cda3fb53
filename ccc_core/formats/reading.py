"""A format together with its settings."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

import orjson
from pydantic import ValidationError

from ccc_core.errors import BadRecord, CccError, MissingField
from ccc_core.events.event import Event, Markup
from ccc_core.events.parsing import Format, Headers, load_json, native, refusal
from ccc_core.formats.field_map import FieldMap
from ccc_core.formats.nested import unnest
from ccc_core.formats.spec import Document, FormatSpec, Options
from ccc_core.formats.table import FORMATS, ON_OFFER, FormatName

PRIVATE_CATEGORIES = "staff"
"""Discourse makes this one by itself. Its webhooks do not say which categories are closed."""
PARSED_HEADER = "ccc-parsed"
"""Marks a record that `ccc ingest` has already turned into one of our own events."""

Split = Callable[[Document], list[Any] | None]


def reader(
    name: FormatName = "ccc",
    field_map: str | None = None,
    markup: Markup = "plain",
    *,
    private_messages: bool = False,
    private_categories: str = PRIVATE_CATEGORIES,
    site: str | None = None,
) -> Format:
    categories = frozenset(each.strip().casefold() for each in private_categories.split(","))
    options = Options(FieldMap.parse(field_map, markup), private_messages, categories)
    if name not in FORMATS:
        raise CccError(f"there is no format {name!r}; the formats are {ON_OFFER}")
    if not _takes(FORMATS[name], options):
        raise CccError(
            f"format {name} has its own fields and markup; unset the field map and markup"
        )
    return Reader(name, options, site)


@dataclass(frozen=True)
class Reader:
    name: FormatName
    options: Options
    site: str | None = None
    """The `id_scope` whose ids get nothing in front."""

    @property
    def spec(self) -> FormatSpec:
        return FORMATS[self.name]

    @property
    def split(self) -> Split | None:
        fields = self.options.fields
        return (
            partial(unnest, fields=fields) if self.spec.nests and fields.paths else self.spec.split
        )

    def __call__(self, document: Document, headers: Headers) -> Event | None:
        if PARSED_HEADER in headers:
            return native(document, headers)
        try:
            return self.spec.read(document, headers, self.options)
        except (BadRecord, ValidationError) as error:
            failure = error if isinstance(error, BadRecord) else refusal(error)
        if not isinstance(failure, MissingField):
            raise failure
        fitting = (name for name, spec in FORMATS.items() if self._fits(spec, document, headers))
        hint = f", and looks like {other}" if (other := next(fitting, None)) else ""
        advice = f"it was read as {self.name}{hint}; --format takes {ON_OFFER}"
        raise BadRecord(failure.kind, f"{failure} ({advice})")

    def _fits(self, spec: FormatSpec, document: Document, headers: Headers) -> bool:
        """Whether changing the format, and nothing else, would give a post."""
        if _takes(spec, self.options):
            with suppress(Exception):
                posts = _posts_in(document, spec.split)
                return any(spec.read(post, headers, self.options) for post in posts)
        return False


def split_record(value: bytes, read: Format) -> list[bytes]:
    """A record for each post that this one holds. One that cannot be split is left as it is."""
    if isinstance(read, Reader) and read.split:
        # Left whole, the record meets `parse_event`, which says what is wrong with it.
        with suppress(Exception):
            document = load_json(value)
            posts = _posts_in(document, read.split)
            if len(posts) != 1 or posts[0] is not document:
                return [orjson.dumps(post) for post in posts]
    return [value]


def own_site(read: Format) -> str | None:
    return read.site if isinstance(read, Reader) else None


def is_truncation(value: bytes | None, read: Format, headers: Headers | None = None) -> bool:
    """Of a record in which `parse_event` found no post: whether it empties the forum's table."""
    if not (value and isinstance(read, Reader) and read.spec.truncates):
        return False
    document = load_json(value)
    return document is not None and read.spec.truncates(document, headers or {}, read.options)


def _posts_in(document: Any, split: Split | None) -> list[Any]:
    posts = []
    for each in document if isinstance(document, list) else [document]:
        held = split(each) if split and isinstance(each, dict) else None
        posts += [each] if held is None else held
    return posts


def _takes(spec: FormatSpec, options: Options) -> bool:
    return spec.takes_field_map or options.fields == FieldMap()
