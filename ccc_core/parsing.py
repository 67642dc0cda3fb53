"""From a record's bytes to an event, or to the reason why it is none."""

import re
from collections.abc import Callable, Mapping
from typing import Any

import orjson
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from ccc_core import limits
from ccc_core.errors import BadRecord
from ccc_core.events import Event

Headers = Mapping[str, str]
Format = Callable[[dict[str, Any], Headers], Event | None]
"""Reads one JSON object and its headers, named in lower case. None means that it is no post."""

_ESCAPES = re.compile(
    rb"\\\\|\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|(?P<lone>\\ud[89a-f][0-9a-f]{2})", re.I
)


def native(document: dict[str, Any], headers: Headers) -> Event:
    return Event.model_validate(document)


def parse_event(
    value: bytes | None, read: Format = native, headers: Headers | None = None
) -> Event | None:
    """Returns None for a tombstone or a record that is no post. Raises `BadRecord`."""
    document = None if value is None else load_json(value)
    if document is None:
        return None
    if not isinstance(document, dict):
        raise BadRecord("invalid_event", "the record is not a JSON object")
    try:
        return read(document, headers or {})
    except ValidationError as error:
        raise refusal(error) from None


def refusal(error: ValidationError) -> BadRecord:
    problems = error.errors(include_input=False)
    too_much = any(problem["type"] in ("string_too_long", "over_limit") for problem in problems)
    return BadRecord("over_limit" if too_much else "invalid_event", explain(error))


def explain(error: ValidationError, name: Callable[[str], str] = str) -> str:
    """One line that names each field at fault, and quotes no input."""
    return "; ".join(_in_words(problem, name) for problem in error.errors(include_input=False))


def _in_words(problem: ErrorDetails, name: Callable[[str], str]) -> str:
    field = name(".".join(map(str, problem["loc"]))) if problem["loc"] else ""
    if problem["type"] == "missing":
        return f"{field} is missing"
    if problem["type"] == "string_too_long":
        return f"{field} is over the limit of {problem['ctx']['max_length']:,} characters"
    message = problem["msg"].removeprefix("Value error, ")
    message = re.sub(r"^(Input|String) ", "", message)
    return f"{field} {message}".strip()


def load_json(value: bytes) -> Any:
    if len(value) > limits.RECORD_BYTES:
        raise BadRecord(
            "over_limit", f"the record is over the limit of {limits.RECORD_BYTES:,} bytes"
        )
    # JavaScript cuts emoji in half, and half an emoji must not carry a post past moderation.
    mended = _ESCAPES.sub(lambda escape: rb"\ufffd" if escape["lone"] else escape[0], value)
    try:
        return orjson.loads(mended)
    except orjson.JSONDecodeError as error:
        if "depth" in error.msg:
            raise BadRecord(
                "over_limit", "the record is over the limit of 1,024 levels of nesting"
            ) from None
        raise BadRecord("invalid_json", f"the record is not valid JSON: {error}") from None
