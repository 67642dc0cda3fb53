"""Mastodon's statuses and reports, from its API or its admin webhooks. They name no thread."""

import html
from typing import Any

from pydantic import BaseModel

from ccc_core.errors import BadRecord
from ccc_core.events.event import FROM_PARENT, Event, Id, LanguageTag, Name
from ccc_core.events.parsing import Headers
from ccc_core.events.times import Time
from ccc_core.formats.common import at, holds_many, missing, provenance
from ccc_core.formats.spec import Document, FormatSpec, Options

SIGNATURE_HEADER = "x-hub-signature"
OWN_REPORT = "ccc-router:"
"""Begins the comment of each report that `ccc act` files."""

_OPEN, _PRIVATE = (None, "public", "unlisted"), ("private", "direct", "limited")


class _Account(BaseModel):
    acct: Name = None


class _Option(BaseModel):
    title: str


class _Poll(BaseModel):
    options: list[_Option]


class _Attachment(BaseModel):
    description: str | None = None


class _Status(BaseModel):
    id: Id
    in_reply_to_id: Id | None
    content: str
    spoiler_text: str | None = None
    poll: _Poll | None = None
    media_attachments: list[_Attachment] | None = None
    account: _Account | None = None
    url: str | None = None
    language: LanguageTag = None
    created_at: Time | None = None
    edited_at: Time | None = None


def split(document: Document) -> list[Any] | None:
    """The statuses of a report, of a status's context, or of a search."""
    held = document.get("object") if document.get("event") == "report.created" else document
    if not isinstance(held, dict):
        return None
    lists = [held.get(name) for name in ("ancestors", "descendants", "statuses")]
    if not any(isinstance(each, list) for each in lists):
        return None
    statuses = [status for each in lists if isinstance(each, list) for status in each]
    if "target_account" not in held:
        return statuses
    if str(held.get("comment")).startswith(OWN_REPORT):
        return []  # It would send a post that has been judged to review again.
    # The status goes first, because one from another server has had no webhook of its own.
    reported = {"event": "status.reported", "reporter": at(held, "account.id")}
    reported["reason"] = held.get("comment") or held.get("category")
    return [part for status in statuses for part in (status, reported | {"object": status})]


def read(document: Document, headers: Headers, options: Options) -> Event | None:
    if split(document) is not None:
        holds_many("a report or a context", "statuses")
    name = document.get("event") if "object" in document else None
    if name == "report.created":
        missing("object.statuses")
    if name and str(name).startswith(("account.", "report.")):
        return None
    fields = document["object"] if name else document
    if not isinstance(fields, dict):
        missing("object")
    if isinstance(fields.get("reblog"), dict):
        return None
    if fields.get("visibility") not in _OPEN and not options.private_messages:
        if fields["visibility"] in _PRIVATE:
            return None
        cause = "visibility is none of Mastodon's; CCC_PRIVATE_MESSAGES routes it whatever it is"
        raise BadRecord("invalid_event", cause)

    status = _Status.model_validate(fields)
    if name == "status.reported":
        said = {name: document.get(name) for name in ("reporter", "reason")}
        return Event(action="report", id=status.id, thread_id=FROM_PARENT, metadata=said)
    return Event(
        id=status.id,
        thread_id=FROM_PARENT,
        parent_id=status.in_reply_to_id,
        text=_text(status),
        markup="html",
        # `status.updated` comes for any change to the row, and not only for edits.
        action="edit" if status.edited_at else "create",
        language=status.language,
        created_at=status.created_at,
        updated_at=status.edited_at,
        metadata=provenance(status.account and status.account.acct, status.url, status.id),
    )


def _text(status: _Status) -> str:
    """Only `content` is HTML."""
    options = [each.title for each in status.poll.options] if status.poll else []
    descriptions = [each.description for each in status.media_attachments or ()]
    return _paragraphs(status.spoiler_text) + status.content + _paragraphs(*options, *descriptions)


def _paragraphs(*texts: str | None) -> str:
    return "".join(f"<p>{html.escape(text)}</p>" for text in texts if text)


FORMAT = FormatSpec(read, split=split)
