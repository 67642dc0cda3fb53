"""Labels that are kept apart from their posts, under the digest of the text."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from ccc_export.data.example import Example, digest
from ccc_export.data.reader import to_example
from ccc_export.data.table import Row, read_table

RELABELLED = "relabelled"


def relabelled(examples: Iterable[Example], path: Path) -> Iterator[Example]:
    """Each of the examples that the file knows, once, with the file's labels added."""
    unused = dict(read_table(path, ["digest", "abuse"], lambda row: (row["digest"], row)))
    for example in examples:
        if row := unused.pop(digest(example.text), None):
            yield _with_labels(example, row)


def _with_labels(example: Example, row: Row) -> Example:
    spans = [span.split("-") for span in row.get("spans", "").split()]
    fields = {"text": example.text, "kinds": row.get("kinds", "").split(), "spans": spans}
    read = to_example(row | fields, RELABELLED)
    labels = {**example.labels, **read.labels}
    return replace(example, labels=labels, offending=read.offending, source=RELABELLED)
