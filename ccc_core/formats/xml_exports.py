"""Streams an XML export, whose root element says which system wrote it."""

from collections.abc import Iterator, Mapping
from io import BufferedReader
from itertools import chain
from xml.etree.ElementTree import Element, ParseError

import orjson
from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse

from ccc_core.errors import CccError
from ccc_core.events.files import Line
from ccc_core.formats.spec import XmlExport
from ccc_core.formats.xml_text import XmlText

Step = tuple[str, Element]


def root_of(export: XmlExport) -> str:
    return export.paths[0].partition("/")[0]


def text_at(element: Element, path: str) -> str:
    return element.findtext(path, "").strip()


def read_export(file: BufferedReader, exports: Mapping[str, XmlExport]) -> Iterator[Line]:
    """Each comment as one of our own events, numbered by its place."""
    steps = _steps(file)
    first = _, root = next(steps)
    number = 0
    if export := exports.get(root.tag):
        events = export.events(_elements(chain([first], steps), export.paths))
        for number, event in enumerate(events, start=1):
            yield number, orjson.dumps(event)
    if not number:
        roots = " or ".join(f"<{name}>" for name in exports)
        raise CccError(f"{file.name} holds no comments; XML must be an export that begins {roots}")


def _steps(file: BufferedReader) -> Iterator[Step]:
    """Names lose their namespaces, which differ from one version of an export to the next."""
    # WordPress's plugins often print blank lines before the declaration.
    head = file.peek()
    file.read(len(head) - len(head.lstrip()))
    try:
        for edge, element in iterparse(XmlText(file), ("start", "end")):
            if edge == "start":
                element.tag = _local(element.tag)
                element.attrib = {_local(name): value for name, value in element.items()}
            yield edge, element
    except DefusedXmlException:
        raise CccError(f"{file.name} declares XML entities; remove its DOCTYPE") from None
    except (ParseError, LookupError, ValueError) as error:
        raise CccError(f"{file.name} is not valid XML: {error}") from None


def _local(name: str) -> str:
    return name.rpartition("}")[2]


def _elements(steps: Iterator[Step], paths: tuple[str, ...]) -> Iterator[tuple[Element, Element]]:
    """Each wanted element once it is whole, with its parent. What was read is let go."""
    wanted = [path.split("/") for path in paths]
    deepest = max(map(len, wanted))
    above: list[Element] = []
    for edge, element in steps:
        if edge == "start":
            above.append(element)
            continue
        path = [each.tag for each in above[: deepest + 1]]
        above.pop()
        if path in wanted:
            yield element, above[-1]
        if above and any(each[: len(path)] == path for each in wanted):
            above[-1].remove(element)
