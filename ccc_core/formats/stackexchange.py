"""Comments.xml of Stack Exchange's data dump. A thread is the question or answer commented on."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from io import BufferedReader
from pathlib import Path
from xml.etree.ElementTree import Element

from ccc_core.events.files import Line
from ccc_core.formats import ccc
from ccc_core.formats.common import provenance
from ccc_core.formats.spec import Document, FormatSpec, XmlExport
from ccc_core.formats.xml_exports import read_export, root_of

_SITE = re.compile(r"(?:[\w-]+\.)+(?:com|net)(?=$|-Comments$)")
# A comment cannot quote, so what follows the mark is shown as its author's words.
_QUOTE_MARK = re.compile(r"^( *)>", re.MULTILINE)


def events(
    elements: Iterable[tuple[Element, Element]], site: str | None = None
) -> Iterator[Document]:
    for row, _ in elements:
        fields = dict(row.attrib)
        number, text = fields.get("Id"), fields.pop("Text", None)
        url = site and f"https://{site}/posts/comments/{number}"
        author = fields.get("UserId") or fields.get("UserDisplayName")
        # The row's own fields stay, for a backtest's label.
        yield fields | {
            "id": number,
            "thread_id": fields.get("PostId"),
            "text": text and _QUOTE_MARK.sub(r"\1\\>", text),
            "markup": "markdown",
            "community": site,
            "id_scope": site,
            "created_at": fields.get("CreationDate"),
            "metadata": provenance(author, url, number),
        }


_XML = XmlExport(("comments/row",), events)


def export(file: BufferedReader) -> Iterator[Line] | None:
    """Every site counts from 1, and only the folder that its dump unpacks into names it."""
    path = Path(str(file.name)).absolute()
    site = _SITE.match(path.parent.name)
    if not (site and path.name.startswith("Comments.xml") and b"<comments" in file.peek()):
        return None
    return read_export(file, {root_of(_XML): _XML._replace(events=partial(events, site=site[0]))})


FORMAT = FormatSpec(ccc.read, xml=_XML, export=export)
