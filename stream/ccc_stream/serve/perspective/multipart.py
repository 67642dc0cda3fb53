"""The wire format of Google's batches: HTTP requests and responses, as parts of a MIME message.

The standard library reads it. Google's Python client ends lines with a bare LF, and HELM puts a
whole post into each Content-ID, and aiohttp's reader refuses both.
"""

import re
from collections.abc import Iterable, Mapping
from email import message_from_bytes
from email.message import Message
from email.parser import BytesHeaderParser
from functools import partial
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, unquote, urlsplit

from aiohttp import MultipartWriter, web

from ccc_stream.serve.errors import ApiError
from ccc_stream.serve.keys import key_of

# The parser's time goes by lines, and it runs before any key is seen. Indented JSON fits in this.
_LINES_PER_PART = 200


class Call(NamedTuple):
    verb: str
    path: str
    query: Mapping[str, str]
    key: str | None
    body: bytes


class Part(NamedTuple):
    content_id: str
    call: Call | None
    """`None` if the part holds no HTTP request."""


class _Mime(Message):
    """Stops the parser at the first part too many, and keeps it from opening parts within parts."""

    def __init__(self, most_parts: int, **options: Any) -> None:
        super().__init__(**options)
        self.most_parts, self.is_part = most_parts, False
        self.parts: list[_Mime] = []

    def attach(self, payload: Any) -> None:
        if len(self.parts) == self.most_parts:
            raise _over_limit(f"{self.most_parts:,} requests")
        payload.is_part = True
        self.parts.append(payload)
        super().attach(payload)

    def get_content_type(self) -> str:
        return "application/http" if self.is_part else super().get_content_type()


def read_parts(content_type: str, body: bytes, most_parts: int) -> list[Part]:
    if max(body.count(b"\n"), body.count(b"\r")) > most_parts * _LINES_PER_PART:
        raise _over_limit(f"{most_parts * _LINES_PER_PART:,} lines")
    head = f"Content-Type: {content_type}\r\n\r\n".encode(errors="replace")
    try:
        message = message_from_bytes(head + body, partial(_Mime, most_parts))
    except (TypeError, ValueError):
        raise ApiError(400, "The parameters of the batch's Content-Type cannot be read.") from None
    if message.get_content_type() != "multipart/mixed":
        raise ApiError(400, "A batch needs the Content-Type multipart/mixed.")
    if not message.parts:
        raise ApiError(400, "The batch has no part under the boundary of its Content-Type.")
    return [Part(_content_id(part), _call(part)) for part in message.parts]


def write_parts(answers: Iterable[tuple[Part, web.Response]]) -> web.Response:
    writer = MultipartWriter("mixed")
    for part, response in answers:
        assert isinstance(response.body, bytes)
        fields = {**response.headers, "Content-Length": len(response.body)}
        lines = [f"HTTP/1.1 {response.status} {response.reason}"]
        lines += [f"{name}: {value}" for name, value in fields.items()]
        headers = {"Content-Type": "application/http"}
        if part.content_id:
            headers["Content-ID"] = f"<response-{part.content_id}>"
        writer.append("\r\n".join([*lines, "", ""]).encode() + response.body, headers)
    return web.Response(body=writer)


def _content_id(part: Message) -> str:
    """A long one comes folded, and the client expects it back on one line."""
    printable = re.sub(r"[^ -~]", "", str(part.get("Content-ID", "")))
    return printable.strip().removeprefix("<").removesuffix(">")


def _call(part: Message) -> Call | None:
    first_line, _, rest = _content(part).lstrip().partition(b"\n")
    try:
        # Google's own examples leave out the version.
        verb, target, *_ = first_line.decode().split(maxsplit=2)
        address = urlsplit(target)
        query = dict(parse_qsl(address.query, max_num_fields=100))
    except ValueError:
        return None
    request = BytesHeaderParser().parsebytes(rest)
    headers = {name.title(): str(value) for name, value in request.items()}
    return Call(verb, unquote(address.path), query, key_of(query, headers), _content(request))


def _content(message: Message) -> bytes:
    content = message.get_payload(decode=True)
    return content if isinstance(content, bytes) else b""


def _over_limit(limit: str) -> ApiError:
    return ApiError(413, f"The batch is over the limit of {limit} (CCC_SERVE_BATCH).")
