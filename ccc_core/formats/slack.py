"""The messages of a Slack workspace's export. A message that answers none begins a thread."""

import re
from typing import Annotated, Any, Literal

from pydantic import AliasChoices, AliasPath, BaseModel, Field

from ccc_core.events.event import Event, Id, Name
from ccc_core.events.parsing import Headers
from ccc_core.events.times import Time
from ccc_core.formats.chats import as_commonmark, in_chat, messages_in
from ccc_core.formats.common import holds_many, is_set, missing, provenance
from ccc_core.formats.slack_files import export
from ccc_core.formats.spec import Document, FormatSpec, Options

# A subtype that is not known here is read, so that a new kind of post is not lost.
_SERVICE = re.compile(
    r"(channel|group|reminder|sh_room)_\w+|bot_(add|remove|enable|disable)|(un)?pinned_item"
    r"|huddle_thread|joiner_notification\w*|message_replied|ekm_access_denied"
)
_QUOTE = re.compile(r"^&gt; ?", re.MULTILINE)


def _first_of(*paths: str) -> Any:
    return Field(None, validation_alias=AliasChoices(*(AliasPath(*p.split(".")) for p in paths)))


class _Conversation(BaseModel):
    id: Id
    name: Name = None
    is_private: bool = False


class _Attachment(BaseModel):
    pretext: str | None = None
    title: str | None = None
    text: str | None = None


class _Record(BaseModel):
    """A message, or an entry in the log of edits, whose `ts` is then the time of the change."""

    ts: Id
    type: Literal["message"]
    subtype: Name = None
    conversation: _Conversation | None = None
    channel: Name = None
    changed_ts: Annotated[
        Id | None,
        _first_of("original_ts", "original.ts", "deleted_ts", "message.ts", "previous_message.ts"),
    ]
    thread_ts: Annotated[
        Id | None,
        _first_of("thread_ts", "message.thread_ts", "original.thread_ts", "previous.thread_ts"),
    ]


class _Post(BaseModel):
    ts: Time
    text: Annotated[str | None, _first_of("message.text", "text")]
    author: Annotated[Name, _first_of("message.user", "user", "bot_id", "username")]
    edited: Annotated[Time | None, _first_of("edited.ts")]
    bot_id: Name = None
    attachments: list[_Attachment] | None = None
    files: list[Any] | None = None


def split(document: Document) -> list[Any] | None:
    return messages_in(document, {})


def read(document: Document, headers: Headers, options: Options) -> Event | None:
    if split(document) is not None:
        holds_many("a page", "messages")
    record = _Record.model_validate(document)
    conversation = record.conversation
    is_private = conversation and conversation.is_private and not options.private_messages
    if is_private or _SERVICE.fullmatch(record.subtype or ""):
        return None
    is_change = record.subtype in ("message_changed", "message_deleted")
    ts = (record.changed_ts or missing("original_ts")) if is_change else record.ts
    channel = conversation.id if conversation else record.channel
    # The log of edits writes zeros where there is no thread.
    thread = record.thread_ts if is_set(record.thread_ts) else None
    if record.subtype in ("message_deleted", "tombstone"):
        thread_id = thread and in_chat(channel, thread)
        return Event(id=in_chat(channel, ts), thread_id=thread_id, action="delete")
    post, root = _Post.model_validate(document), thread or ts
    edited = post.ts if is_change else post.edited
    url = channel and f"https://slack.com/archives/{channel}/p{ts.replace('.', '')}"
    return Event.model_validate(
        {
            "id": in_chat(channel, ts),
            "thread_id": in_chat(channel, root),
            "parent_id": None if root == ts else in_chat(channel, root),
            "text": _markdown(post),
            "markup": "markdown",
            "community": (conversation and conversation.name) or channel,
            "action": "edit" if edited else "create",
            "created_at": ts,
            "updated_at": edited,
            "metadata": provenance(post.author, url, ts),
        }
    )


def _markdown(post: _Post) -> str:
    # A person's attachments are previews of links and of others' messages. A bot's are its words.
    attachments = post.attachments if post.bot_id else None
    if post.text is None and not (attachments or post.files):
        missing("text")
    attached = (
        text for each in attachments or () for text in (each.pretext, each.title, each.text)
    )
    return as_commonmark(*(_QUOTE.sub("> ", text) for text in (post.text, *attached) if text))


FORMAT = FormatSpec(read, split=split, export=export)
