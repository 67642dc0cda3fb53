"""The discovery document, from which Google's client libraries build themselves."""

from typing import Any

from pydantic.json_schema import models_json_schema

from ccc_stream.serve.perspective import messages

VERSION = "v1alpha1"
BATCH_PATH = "batch"

_METHODS: dict[str, tuple[str, type[messages.Message], type[messages.Message]]] = {
    "analyze": (
        "Scores a comment, alone and under its parent.",
        messages.AnalyzeCommentRequest,
        messages.AnalyzeCommentResponse,
    ),
    "suggestscore": (
        "Takes a suggested score, and keeps nothing of it.",
        messages.SuggestCommentScoreRequest,
        messages.SuggestCommentScoreResponse,
    ),
}
# A client library refuses a parameter that is not listed.
_IGNORED = {
    "$.xgafv": "string",
    "fields": "string",
    "prettyPrint": "boolean",
    "quotaUser": "string",
}
_FORMATS = {"integer": "int32", "number": "float"}


def discovery(root_url: str) -> dict[str, Any]:
    parameters = {
        "key": {"type": "string", "description": "An API key of this server."},
        "alt": {"type": "string", "description": "Always JSON.", "default": "json"},
    } | {name: {"type": kind, "description": "Ignored."} for name, kind in _IGNORED.items()}
    return {
        "kind": "discovery#restDescription",
        "discoveryVersion": "v1",
        "id": f"commentanalyzer:{VERSION}",
        "name": "commentanalyzer",
        "version": VERSION,
        "title": "ccc-router",
        "description": "Scores comments with ccc-router's model, in Perspective's protocol.",
        "protocol": "rest",
        "rootUrl": root_url,
        "baseUrl": root_url,
        "servicePath": "",
        "basePath": "",
        "batchPath": BATCH_PATH,
        "parameters": {name: each | {"location": "query"} for name, each in parameters.items()},
        "resources": {"comments": {"methods": {name: _method(name) for name in _METHODS}}},
        "schemas": _schemas(),
    }


def _method(name: str) -> dict[str, Any]:
    description, request, response = _METHODS[name]
    return {
        "id": f"commentanalyzer.comments.{name}",
        "description": description,
        "httpMethod": "POST",
        "path": f"{VERSION}/comments:{name}",
        "flatPath": f"{VERSION}/comments:{name}",
        "parameters": {},
        "parameterOrder": [],
        "request": {"$ref": request.__name__},
        "response": {"$ref": response.__name__},
    }


def _schemas() -> dict[str, Any]:
    models = [model for _, *pair in _METHODS.values() for model in pair]
    _, schema = models_json_schema([(m, "validation") for m in models], ref_template="{model}")
    return {name: {"id": name} | _in_dialect(each) for name, each in schema["$defs"].items()}


def _in_dialect(schema: dict[str, Any]) -> dict[str, Any]:
    """Discovery has an early draft of JSON Schema, with no unions. Ours are all "or null"."""
    schema = schema | schema.get("anyOf", [{}])[0]
    kept = {key: schema[key] for key in ("$ref", "type", "enum", "description") if key in schema}
    if kept.get("type") in _FORMATS:
        kept["format"] = _FORMATS[kept["type"]]
    if "enum" in kept:
        kept["enumDescriptions"] = [""] * len(kept["enum"])
    if "properties" in schema:
        kept["properties"] = {name: _in_dialect(s) for name, s in schema["properties"].items()}
    nested = (key for key in ("items", "additionalProperties") if key in schema)
    return kept | {key: _in_dialect(schema[key]) for key in nested}
