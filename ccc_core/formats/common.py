"""What several formats need."""

import re
from typing import Any, NoReturn

import orjson

from ccc_core.errors import BadRecord, MissingField
from ccc_core.markup import literal

# Where a time may not be null, databases write "never" as the year 0, the year 1 or 1970.
_UNSET = re.compile(
    r"|f|false|n|no|null|none|0+(\.0+)?|-[\d.]+|(0000-00-00|0001-01-01|1969-12-31|1970-01-01).*",
    re.IGNORECASE,
)
_OPENING = re.compile(rb'\s*\{(?=\s*")')


def missing(*fields: str) -> NoReturn:
    raise MissingField("invalid_event", "; ".join(f"{field} is missing" for field in fields))


def holds_many(whole: str, parts: str) -> NoReturn:
    raise BadRecord(
        "invalid_event",
        f"{whole} holds many posts; publish each of its {parts}, as `ccc publish` does",
    )


def at(node: Any, path: str) -> Any:
    """What lies at a path of keys and list positions, joined by dots. None if nothing does."""
    for step in path.split("."):
        if isinstance(node, list):
            node = {str(place): item for place, item in enumerate(node)}
        node = node.get(step) if isinstance(node, dict) else None
    return node


def provenance(author: object, url: object, native_id: object) -> dict[str, Any]:
    """The metadata that every format fills, as far as its source knows it."""
    known = {"author": author, "url": url, "native_id": native_id}
    return {key: str(value) for key, value in known.items() if value not in (None, "")}


def with_fields(record: bytes, fields: dict[str, Any]) -> bytes:
    """Puts fields in front of a record's own, without parsing it. A bad one stays bad."""
    if not (fields and (opening := _OPENING.match(record))):
        return record
    return orjson.dumps(fields)[:-1] + b"," + record[opening.end() :]


def site_of(url: str | None) -> str:
    """An address without its scheme, which a site may change."""
    return (url or "").split("://", 1)[-1].rstrip("/").lower()


def is_set(flag: object) -> bool:
    """Reads a flag or a time, also as the text that a CSV file makes of it."""
    if isinstance(flag, str | int | float):
        return not _UNSET.fullmatch(str(flag).strip())
    return bool(flag)


def under_title(title: str | None, markdown: str) -> str:
    return f"{literal(title.strip())}\n\n{markdown}" if title else markdown
