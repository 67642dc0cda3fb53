"""Refusals, in the envelope that all of Google's APIs share."""

from typing import Any

from ccc_core.errors import BadRecord

_STATUSES = {
    403: "PERMISSION_DENIED",
    404: "NOT_FOUND",
    405: "UNIMPLEMENTED",
    429: "RESOURCE_EXHAUSTED",
    500: "INTERNAL",
    503: "UNAVAILABLE",
    504: "DEADLINE_EXCEEDED",
}


class ApiError(Exception):
    """Its message goes to the client, and never to a log."""

    def __init__(self, code: int, message: str, *details: dict[str, Any]) -> None:
        super().__init__(message)
        self.code, self.details = code, details

    def document(self) -> dict[str, Any]:
        status = _STATUSES.get(self.code, "INVALID_ARGUMENT")
        error = {"code": self.code, "message": str(self), "status": status}
        return {"error": error | ({"details": self.details} if self.details else {})}


class KeyRefused(ApiError):
    """The key is missing or wrong, which each protocol gives a status of its own."""


def google_envelope(error: ApiError) -> tuple[int, dict[str, Any]]:
    return error.code, error.document()


def error_info(reason: str) -> dict[str, Any]:
    return {
        "@type": "type.googleapis.com/google.rpc.ErrorInfo",
        "reason": reason,
        "domain": "ccc-router",
    }


def from_bad_record(failure: BadRecord) -> ApiError:
    """Its reason is the kind of dead letter that the stream would have written."""
    code = {"over_limit": 413, "scorer_failed": 500}.get(failure.kind, 400)
    return ApiError(code, str(failure), error_info(failure.kind.upper()))
