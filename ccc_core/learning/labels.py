"""Where an export says what its moderators did."""

from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from ccc_core.errors import BadRecord, CccError
from ccc_core.formats.common import is_set
from ccc_core.formats.field_map import found_at
from ccc_core.formats.spec import Document
from ccc_core.storage.spreadsheet import column_name, unguarded

FEWEST_LABELS, FEWEST_OF_A_CLASS = 100, 15
USUAL_FIELDS = ("metadata.removed", "removed")
_OF_THE_CONSOLE = {"toxicity", "weight", "parent_text"}
_WORDS = dict.fromkeys(("true", "t", "yes", "y"), "1") | dict.fromkeys(
    ("false", "f", "no", "n"), "0"
)
_ANY = "*"


class Judgement(NamedTuple):
    removed: bool
    weight: float = 1
    """How many of the forum's posts it stands for."""


class BadLabel(BadRecord):
    """Ends the reading, since figures from a field that was misread would mislead."""

    def __init__(self, cause: str) -> None:
        super().__init__("invalid_event", cause)


@dataclass(frozen=True)
class Label:
    field: str | None = None
    """With none, the usual fields and the console's columns are tried."""
    values: frozenset[str] | None = None
    """Those that mean a removal. With none, the field is true or false."""

    @classmethod
    def parse(cls, given: str | None) -> Self:
        """From `removed`, `status=spam,trash` or `removed_at=*`."""
        if given is None:
            return cls()
        field, has_values, listed = (part.strip() for part in given.partition("="))
        values = frozenset(filter(None, (each.strip().casefold() for each in listed.split(","))))
        if not field or (has_values and not values):
            raise CccError("--label takes a field, like removed, or status=spam,trash")
        return cls(field, values or None)

    def of(self, document: Document) -> Judgement | None:
        if self.is_verdict(document):
            return _verdict(document)
        for field in [self.field] if self.field else USUAL_FIELDS:
            value = value_in(document, field)
            if self.values:
                is_listed = str(value).removesuffix(".0").casefold() in self.values
                return Judgement(is_listed or (_ANY in self.values and is_set(value)))
            if value not in (None, ""):
                return Judgement(_truth(value, field))
        return None

    def is_verdict(self, document: Document) -> bool:
        """Whether it is a row of the console's export."""
        return self.field in (None, "toxicity") and document.keys() >= _OF_THE_CONSOLE

    def for_reading(self, document: Document) -> Document:
        """A row of the console's export, less the apostrophes that guard it from a spreadsheet."""
        if not self.is_verdict(document):
            return document
        return {k: unguarded(v) if isinstance(v, str) else v for k, v in document.items()}

    def left_out_of(self, document: Document) -> Document:
        """The record as it was before the removal, which a format may take for a delete."""
        for field in [self.field] if self.field else USUAL_FIELDS:
            document = _without(document, field)
        return document


def are_enough(removed: int, kept: int) -> bool:
    """To learn from."""
    return removed + kept >= FEWEST_LABELS and min(removed, kept) >= FEWEST_OF_A_CLASS


def value_in(document: Document, field: str) -> Any:
    """Reddit and JSON:API wrap a post's fields in `data`."""
    value = found_at(document, field)
    return found_at(document, f"data.{field}") if value is None else value


def _without(node: Any, path: str) -> Any:
    if not isinstance(node, dict):
        return node
    first, _, rest = path.partition(".")
    kept = {key: value for key, value in node.items() if key not in (path, column_name(path))}
    return kept | {first: _without(kept[first], rest)} if rest and first in kept else kept


def _truth(value: object, field: str) -> bool:
    """A share of raters counts from a half."""
    word = str(value).strip().casefold()
    if 0 <= (share := _number(_WORDS.get(word, word))) <= 1:
        return share >= 0.5
    raise BadLabel(
        f"{field} is neither true nor false; list the values that mean a removal, as in "
        f"--label {field}=spam,trash, or write --label '{field}=*' for any"
    )


def _verdict(row: Document) -> Judgement | None:
    if row["toxicity"] in (None, ""):
        return None
    if not 0 < (weight := _number(row["weight"] or 1)) < float("inf"):
        raise BadLabel("weight should be a number above 0")
    return Judgement(_truth(row["toxicity"], "toxicity"), weight)


def _number(value: object) -> float:
    try:
        return float(str(value).replace(",", "."))
    except ValueError:
        return float("nan")
