"""From a file to records that a worker could take one by one."""

import re
from collections.abc import Iterable, Iterator
from io import BufferedReader

from ccc_core.events.compressed import unpacked
from ccc_core.events.files import Line, read_lines, skip_bom
from ccc_core.events.parsing import Format
from ccc_core.formats.reading import Reader, split_record
from ccc_core.formats.table import FORMATS
from ccc_core.formats.xml_exports import read_export, root_of

_EXPORTS = {root_of(spec.xml): spec.xml for spec in FORMATS.values() if spec.xml}
_XML = re.compile(rf"\s*<(\?xml|!--|(!DOCTYPE\s+)?({'|'.join(_EXPORTS)})\b)".encode())


def read_file(file: BufferedReader) -> Iterator[Line]:
    """The records of JSON, CSV or an export, compressed or not, which the content tells apart."""
    head = skip_bom(file := unpacked(file))
    for spec in FORMATS.values():
        if spec.export and (lines := spec.export(file)):
            return lines
    if _XML.match(head):
        return read_export(file, _EXPORTS)
    return read_lines(file)


def single_posts(lines: Iterable[Line], read: Format) -> Iterator[Line]:
    """One post to a record, with its thread. Posts from the same line share its number."""
    posts = ((number, post) for number, value in lines for post in split_record(value, read))
    if isinstance(read, Reader) and read.spec.complete:
        return read.spec.complete(posts, read.options)
    return posts
