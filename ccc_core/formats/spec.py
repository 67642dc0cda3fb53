"""What a format's module declares, under the name `FORMAT`."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from io import BufferedReader
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

from ccc_core.events.event import Event
from ccc_core.events.files import Line
from ccc_core.events.parsing import Headers
from ccc_core.formats.field_map import FieldMap

Document = dict[str, Any]


class Options(NamedTuple):
    fields: FieldMap
    private_messages: bool
    private_categories: frozenset[str] = frozenset()


class XmlExport(NamedTuple):
    paths: tuple[str, ...]
    """The elements that matter, from the root down and without namespaces: `rss/channel/item`."""
    events: Callable[[Iterable[tuple[Element, Element]]], Iterator[Document]]
    """Turns those elements, each with its parent, into events in our own format."""


@dataclass(frozen=True)
class FormatSpec:
    read: Callable[[Document, Headers, Options], Event | None]
    """Reads a record that holds one post. None means that it is no post."""
    takes_field_map: bool = False
    split: Callable[[Document], list[Any] | None] | None = None
    """Gives a record for each post of a record that holds many, and None for any other."""
    nests: bool = False
    """Whether a record under a field map may hold its replies."""
    complete: Callable[[Iterable[Line], Options], Iterator[Line]] | None = None
    """Fills in what only the other records of a file can tell."""
    xml: XmlExport | None = None
    export: Callable[[BufferedReader], Iterator[Line] | None] | None = None
    """Reads a file whose name or layout tells what its records lack. None leaves it unread."""
    truncates: Callable[[Document, Headers, Options], bool] | None = None
    """Whether a record that is no post says that all posts so far are gone."""
