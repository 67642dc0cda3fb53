"""The OpenAPI description of the methods under `/v1`, with schemas made from their classes."""

from importlib.metadata import version
from typing import Any

from ccc_core.records.schemas import bare_schema
from ccc_stream.serve.moderations.messages import (
    ModerationError,
    ModerationRequest,
    ModerationResponse,
)

_REF = "#/components/schemas/{model}"
_ERROR = {
    "type": "object",
    "required": ["error"],
    "properties": {
        "error": {
            "type": "object",
            "required": ["code", "message", "status"],
            "properties": {
                "code": {"type": "integer"},
                "message": {"type": "string"},
                "status": {"type": "string"},
                "details": {"type": "array", "items": {"type": "object"}},
            },
        }
    },
}
_OPTIONS = {
    "explain": "Adds `why`, a sentence for people, to each decision.",
    "native": "Reads the events as described here, even if the server is set to another format.",
}
_REFUSALS = {
    "413": "The body, the batch or a field is over its limit.",
    "429": "The queue is full.",
    "500": "The model failed on this post.",
    "503": "The server is stopping.",
    "504": "The request ran out of time.",
}


def openapi(root_url: str) -> dict[str, Any]:
    schemas = {
        "Event": bare_schema("event", _REF),
        "RoutingRecord": bare_schema("decision", _REF),
        "Error": _ERROR,
    }
    for model in (ModerationRequest, ModerationResponse, ModerationError):
        schemas[model.__name__] = model.model_json_schema(ref_template=_REF)
    for schema in list(schemas.values()):
        schemas |= schema.pop("$defs", {})
    return {
        "openapi": "3.1.0",
        "info": {"title": "ccc-router", "version": version("ccc-router")},
        "servers": [{"url": root_url.rstrip("/")}],
        "paths": {"/v1/check": {"post": _check()}, "/v1/moderations": {"post": _moderations()}},
        "security": [{"query": []}, {"header": []}, {"bearer": []}],
        "components": {
            "schemas": schemas,
            "securitySchemes": {
                "query": {"type": "apiKey", "in": "query", "name": "key"},
                "header": {"type": "apiKey", "in": "header", "name": "X-Goog-Api-Key"},
                "bearer": {"type": "http", "scheme": "bearer"},
            },
        },
    }


def _check() -> dict[str, Any]:
    event, record, error = _ref("Event"), _ref("RoutingRecord"), _ref("Error")
    nothing = {"type": "null", "description": "A snapshot, or a record that is no post."}
    results = {"type": "array", "items": {"oneOf": [record, error, nothing]}}
    return {
        "operationId": "check",
        "summary": "Gives the routing record that the stream would give, and publishes nothing.",
        "parameters": [
            {"name": name, "in": "query", "description": meaning, "schema": {"type": "boolean"}}
            for name, meaning in _OPTIONS.items()
        ],
        "requestBody": {
            "required": True,
            **_json(
                "One event, or an array of them. A reply's parent is its `parent_text`, or an "
                "event of the same array, which is not scored if it sets `snapshot`.",
                {"oneOf": [event, {"type": "array", "items": event}]},
            ),
        },
        "responses": {
            "200": _json(
                "The record for one event. For an array, one result for each event, in order.",
                {"oneOf": [record, nothing, results]},
            ),
            "400": _json("The body is no event, or the key is wrong.", error),
            "403": _json("The server needs a key.", error),
            **{code: _json(meaning, error) for code, meaning in _REFUSALS.items()},
        },
    }


def _moderations() -> dict[str, Any]:
    request, error = _ref("ModerationRequest"), _ref("ModerationError")
    return {
        "operationId": "moderations",
        "summary": "Gives the policy's verdict on texts, in OpenAI's moderation protocol.",
        "requestBody": {"required": True, **_json("One post, or several.", request)},
        "responses": {
            "200": _json("One result for each post, in order.", _ref("ModerationResponse")),
            "400": _json("The input is an image, too long, or of no known shape.", error),
            "401": _json("The key is missing or wrong.", error),
            **{code: _json(meaning, error) for code, meaning in _REFUSALS.items()},
            "413": _json("The body is over its limit.", error),
        },
    }


def _ref(name: str) -> dict[str, Any]:
    return {"$ref": _REF.format(model=name)}


def _json(description: str, schema: dict[str, Any]) -> dict[str, Any]:
    return {"description": description, "content": {"application/json": {"schema": schema}}}
