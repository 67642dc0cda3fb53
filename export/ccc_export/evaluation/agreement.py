"""Whether two bundles flag the same posts, which needs no labels."""

from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

from ccc_core import Router
from ccc_core.errors import BadRecord, CccError
from ccc_core.model.scores import Scorer
from ccc_export.data.reader import read_rows, to_example
from ccc_export.evaluation.figures import Figure, percentage
from ccc_export.evaluation.routes import flagged


def agreement_figures(scorer: Scorer, reference: Scorer, paths: Sequence[Path]) -> list[Figure]:
    figures, everything = [], []
    for path in paths:
        with ThreadPoolExecutor(2) as pool:
            ours, theirs = pool.map(partial(_flags, path, _events(path)), (scorer, reference))
        everything += (pairs := list(zip(ours, theirs, strict=True)))
        figures += _figures(path.name, pairs)
    return figures + (_figures("all", everything) if len(paths) > 1 else [])


def _figures(name: str, pairs: Sequence[tuple[bool, bool]]) -> list[Figure]:
    return [
        *percentage(f"{name}: flagged by the reference", (theirs for _, theirs in pairs)),
        *percentage(f"{name}: its flags that are kept", (ours for ours, theirs in pairs if theirs)),
        *percentage(f"{name}: flags that are new", (not theirs for ours, theirs in pairs if ours)),
    ]


def _flags(path: Path, events: Iterable[dict[str, Any]], scorer: Scorer) -> list[bool]:
    try:
        return list(map(flagged, Router(scorer).route(events).values()))
    except BadRecord as error:
        raise CccError(f"{path}: {error}") from None


def _events(path: Path) -> list[dict[str, Any]]:
    """Events stay as they are. Any other row is a post of its own, unless a model may know it."""

    def event(row: dict[str, Any]) -> dict[str, Any] | None:
        if "thread_id" in row:
            return row
        post = to_example(row, path.stem)
        is_unseen = post.part == "test" or not row.keys() & {"part", "sample"}
        return {"text": post.text, "parent_text": post.parent} if is_unseen else None

    rows = filter(None, read_rows(path, event))
    return [
        row if "thread_id" in row else row | {"id": n, "thread_id": n} for n, row in enumerate(rows)
    ]
