"""Any JSON, given where each of an event's fields lies in it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

from ccc_core.errors import CccError
from ccc_core.events.event import NEEDED, Action, Event, Markup
from ccc_core.formats.common import at, is_set, missing, provenance
from ccc_core.storage.spreadsheet import column_name

# Only a format can know `recreate`: a column of that name means something else.
_EVENT_FIELDS = [name for name in Event.model_fields if name != "recreate"]
NAMES = (*_EVENT_FIELDS, "deleted", "url", "native_id")
VERBS: dict[str, Action] = {
    **dict.fromkeys(("create", "created", "add", "added", "posted", "published"), "create"),
    **dict.fromkeys(("edit", "edited", "update", "updated", "changed", "modified"), "edit"),
    **dict.fromkeys(("delete", "deleted", "remove", "removed", "destroyed"), "delete"),
    **dict.fromkeys(("restore", "restored", "recovered", "undeleted"), "restore"),
}
_MONGODB_BOXES = ("$oid", "$date", "$numberLong", "$numberInt", "$binary", "$uuid")


@dataclass(frozen=True)
class FieldMap:
    paths: Mapping[str, str] = field(default_factory=dict)
    markup: Markup = "plain"

    @classmethod
    def parse(cls, pairs: str | None, markup: Markup = "plain") -> Self:
        """From `text=body,author=user.name`."""
        paths = {}
        for pair in filter(str.strip, (pairs or "").split(",")):
            name, _, path = (part.strip() for part in pair.partition("="))
            if name not in NAMES or name in paths or not path:
                raise CccError(
                    f"the field map cannot take {pair.strip()!r}; write name=path pairs, like "
                    f"text=body,author=user.name, with each name once at most: {', '.join(NAMES)}"
                )
            paths[name] = path
        return cls(paths, markup)

    def path(self, name: str) -> str:
        """A field that the map does not name is looked for under its own name."""
        return self.paths.get(name, name)

    def find(self, document: dict[str, Any], name: str) -> Any:
        value = _unboxed(found_at(document, self.path(name)))
        # With no paths the record is in our own format, where 0 is an id like any other.
        return None if self.paths and _is_filler(name, value) else value

    def pick(self, document: dict[str, Any]) -> dict[str, Any]:
        return {name: value for name in NAMES if (value := self.find(document, name)) is not None}

    @staticmethod
    def action(fields: dict[str, Any]) -> str:
        verb = str(fields.get("action") or "create").lower()
        return "delete" if is_set(fields.get("deleted")) else VERBS.get(verb, verb)

    def event(self, fields: dict[str, Any]) -> Event:
        action = self.action(fields)
        needed = NEEDED.get(action, NEEDED["create"])
        if absent := [self.path(name) for name in needed if name not in fields]:
            missing(*absent)

        metadata = fields.get("metadata", {})
        if isinstance(metadata, dict):
            native_id = fields.get("native_id", fields.get("id"))
            metadata = provenance(fields.get("author"), fields.get("url"), native_id) | metadata
        markup = fields.get("markup") or self.markup
        return Event.model_validate(
            fields | {"action": action, "markup": markup, "metadata": metadata}
        )


def found_at(document: dict[str, Any], path: str) -> Any:
    if path in document:
        return document[path]
    value = at(document, path)
    # A CSV file's `commentId` arrives as `comment_id`.
    return document.get(column_name(path)) if value is None else value


def _unboxed(value: Any) -> Any:
    """MongoDB writes ids, times and long numbers like `{"$oid": "65f1"}`."""
    while isinstance(value, dict) and (box := next(iter(value), "")) in _MONGODB_BOXES:
        value = value[box]
    return value


def _is_filler(name: str, value: object) -> bool:
    """What other systems write where there is no parent, or no time."""
    if name == "parent_id":
        return value in (0, "0", "root")
    return name in ("created_at", "updated_at") and not is_set(value)
