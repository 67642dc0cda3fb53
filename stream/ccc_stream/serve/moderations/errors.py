"""Refusals, in OpenAI's envelope. Its clients choose an exception, and retry, by the status."""

from typing import Any

from ccc_stream.serve.errors import ApiError, KeyRefused
from ccc_stream.serve.moderations.messages import ModerationError, ModerationFault


class InvalidField(ApiError):
    def __init__(self, field: str | None, message: str, name: str = "invalid_value") -> None:
        super().__init__(400, message)
        self.field, self.name = field, name


def openai_envelope(error: ApiError) -> tuple[int, dict[str, Any]]:
    status = error.code
    kind = "server_error" if status >= 500 else "invalid_request_error"
    fault = ModerationFault(message=str(error), type=kind, param=None, code=None)
    match error:
        case InvalidField():
            fault.param, fault.code = error.field, error.name
        case KeyRefused():
            status, fault.code = 401, "invalid_api_key"
        case ApiError(code=429):
            fault.type, fault.code = "rate_limit_error", "rate_limit_exceeded"
    return status, ModerationError(error=fault).model_dump()
