"""From a body to the posts that it asks about, or to an error that names the field at fault."""

from typing import Any

from pydantic import ValidationError

from ccc_core import limits
from ccc_core.errors import in_words
from ccc_core.events.parsing import load_json
from ccc_stream.serve.moderations.errors import InvalidField
from ccc_stream.serve.moderations.messages import ModerationRequest

_SHAPES = 'a string, a list of strings, or a list of parts like {"type": "text", "text": "Hello"}'


def read_request(body: bytes, most_inputs: int) -> ModerationRequest:
    document = load_json(body)
    if not isinstance(document, dict):
        raise InvalidField(None, "The body must be a JSON object that has input.")
    if "input" not in document:
        raise InvalidField("input", "input is missing.", "missing_required_parameter")
    if isinstance(document["input"], list):
        _check_list(document["input"], most_inputs)
    try:
        request = ModerationRequest.model_validate(document)
    except ValidationError as error:
        problem = error.errors(include_input=False)[0]
        field = str(problem["loc"][0])
        # Pydantic would say how it fails each of the three shapes.
        message = f"input must be {_SHAPES}" if field == "input" else in_words(problem)
        raise InvalidField(field, f"{message}.") from None
    for number, text in enumerate(posts(request), 1):
        if len(text) > limits.TEXT_CHARS:
            message = f"Post {number} of input is over {limits.TEXT_CHARS:,} characters."
            raise InvalidField("input", message, "string_above_max_length")
    return request


def posts(request: ModerationRequest) -> list[str]:
    """One for each result that is due."""
    if isinstance(request.input, str):
        return [request.input]
    texts = [each if isinstance(each, str) else each.text for each in request.input]
    return texts if isinstance(request.input[0], str) else ["\n".join(texts)]


def _check_list(items: list[Any], most: int) -> None:
    if not items:
        raise InvalidField("input", "input is an empty list.", "empty_array")
    if len(items) > most:
        message = f"input is over the limit of {most:,} items (CCC_SERVE_BATCH)."
        raise InvalidField("input", message, "array_above_max_length")
    for place, item in enumerate(items):
        # Scoring the text beside it would pass the image off as checked.
        if isinstance(item, dict) and item.get("type") == "image_url":
            message = f"input[{place}] is an image, and this server scores only text."
            raise InvalidField(f"input[{place}]", message, "image_not_supported")
