"""Bluesky's Jetstream, in either of its envelopes. An id is the post's `at://` URI."""

from typing import Any, Literal

from pydantic import AliasChoices, AliasPath, BaseModel, Field

from ccc_core.events.event import Event
from ccc_core.events.leniency import validated
from ccc_core.events.parsing import Headers
from ccc_core.events.times import Time
from ccc_core.formats.common import at, missing, provenance
from ccc_core.formats.field_map import VERBS
from ccc_core.formats.spec import Document, FormatSpec, Options

_POSTS = "app.bsky.feed.post"
_PAYLOAD_TYPE = "network.bsky.jetstream.subscribeEvents#"


class _Record(BaseModel):
    text: str = ""
    embed: Any = None
    langs: Any = None
    root: str | None = Field(None, validation_alias=AliasPath("reply", "root", "uri"))
    parent: str | None = Field(None, validation_alias=AliasPath("reply", "parent", "uri"))


class _Commit(BaseModel):
    did: str
    rkey: str
    operation: Literal["create", "update", "delete"]
    record: _Record | None = None
    # The record's own `createdAt` is whatever its author's client chose to write.
    seen_at: Time | None = Field(None, validation_alias=AliasChoices("time_us", "time"))


def read(document: Document, headers: Headers, options: Options) -> Event | None:
    fields = _commit_fields(document)
    if fields is None or (fields.get("collection") or missing("collection")) != _POSTS:
        return None
    is_delete = fields.get("operation") == "delete"
    commit = validated(_Commit.model_validate, fields, is_delete=is_delete)
    uri = f"at://{commit.did}/{_POSTS}/{commit.rkey}"
    if is_delete:
        return Event(id=uri, action="delete", updated_at=commit.seen_at)

    record = commit.record or missing("record")
    url = f"https://bsky.app/profile/{commit.did}/post/{commit.rkey}"
    return Event(
        id=uri,
        thread_id=record.root or record.parent or uri,
        parent_id=record.parent or record.root,
        text="\n\n".join(filter(None, [record.text, *_alt_texts(record.embed)])),
        action=VERBS[commit.operation],
        # Of a post in several languages, the detector finds the main one.
        language=record.langs[0]
        if isinstance(record.langs, list) and len(record.langs) == 1
        else None,
        updated_at=commit.seen_at,
        metadata=provenance(commit.did, url, uri),
    )


def _alt_texts(embed: Any) -> list[str]:
    """What the author wrote about a video or each image. Beside a quote, they lie in `media`."""
    media = at(embed, "media") or embed
    images = at(media, "images") or at(media, "items")
    described = [media, *images] if isinstance(images, list) else [media]
    return [alt for each in described if isinstance(alt := at(each, "alt"), str)]


def _commit_fields(document: Document) -> Document | None:
    """None for news of an account, or of the stream itself."""
    if document.get("$type") == "error":
        return None
    if isinstance(document.get("payload"), dict):
        document = document["payload"]
    if (kind := str(document.get("$type"))).startswith(_PAYLOAD_TYPE):
        return document if kind == f"{_PAYLOAD_TYPE}commit" else None
    if absent := [name for name in ("did", "kind") if name not in document]:
        missing(*absent)
    if document["kind"] != "commit":
        return None
    commit = document.get("commit")
    return document | commit if isinstance(commit, dict) else missing("commit")


FORMAT = FormatSpec(read)
