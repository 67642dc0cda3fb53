"""Telegram Desktop's export in JSON, of one chat or of a whole account. A chat is one thread."""

from html import escape
from string import ascii_lowercase
from typing import Any, Literal

from pydantic import AliasChoices, BaseModel, Field, field_validator

from ccc_core.events.event import Event, Id, Name
from ccc_core.events.parsing import Headers
from ccc_core.events.times import Time
from ccc_core.formats.chats import in_chat, messages_in
from ccc_core.formats.common import at, holds_many, is_set, missing, provenance
from ccc_core.formats.spec import Document, FormatSpec, Options

_PRIVATE = ("personal_chat", "bot_chat", "saved_messages", "replies", "verification_codes")
_WITH_LINKS = ("private_supergroup", "public_supergroup", "private_channel", "public_channel")
_WORDS = ("text", "title", "caption", "question", "description")
_UNNAMED_CHAT = "telegram"


class _Chat(BaseModel):
    id: Id
    type: str | None
    name: Name = None


class _Part(BaseModel):
    text: str
    type: str = "plain"
    href: str | None = None


class _Message(BaseModel):
    id: Id
    type: Literal["message"]
    # `date` and `edited` are in the exporter's own zone, and older exports have nothing else.
    date: Time = Field(validation_alias=AliasChoices("date_unixtime", "date"))
    edited: Time | None = Field(None, validation_alias=AliasChoices("edited_unixtime", "edited"))
    chat: _Chat | None = None
    from_id: Name = None
    sender: Name = Field(None, alias="from")
    reply_to_message_id: Id | None = None
    reply_to_peer_id: Name = None
    text: list[_Part] | None = None
    sticker_emoji: str | None = None

    @field_validator("edited", mode="before")
    @classmethod
    def _unless_never(cls, edited: object) -> object:
        return edited if is_set(edited) else None

    @field_validator("text", mode="before")
    @classmethod
    def _as_parts(cls, text: object) -> object:
        parts = [text] if isinstance(text, str) else text
        if not isinstance(parts, list):
            return parts
        return [{"text": each} if isinstance(each, str) else each for each in parts]


def split(document: Document) -> list[Any] | None:
    lists = [at(document, f"{key}.list") for key in ("chats", "left_chats")]
    if not any(isinstance(each, list) for each in lists):
        return _messages(document)
    messages = []
    for chat in (chat for each in lists if isinstance(each, list) for chat in each):
        held = _messages(chat) if isinstance(chat, dict) else None
        messages += [chat] if held is None else held
    return messages


def _messages(chat: Document) -> list[Any] | None:
    return messages_in(
        chat, {"chat": {key: chat[key] for key in _Chat.model_fields if key in chat}}
    )


def read(document: Document, headers: Headers, options: Options) -> Event | None:
    if split(document) is not None:
        holds_many("an export", "messages")
    if "id" in document and document.get("type") in ("service", "unsupported"):
        return None
    message = _Message.model_validate(document)
    chat = message.chat
    if chat and chat.type in _PRIVATE and not options.private_messages:
        return None
    chat_id, parent = chat.id if chat else None, message.reply_to_message_id
    peer = (message.reply_to_peer_id or "").lstrip(ascii_lowercase)  # As in `channel123`.
    is_linked = chat and chat.type in _WITH_LINKS and not message.id.startswith("-")
    url = f"https://t.me/c/{chat_id}/{message.id}" if is_linked else None
    return Event(
        id=in_chat(chat_id, message.id),
        thread_id=chat_id or _UNNAMED_CHAT,
        parent_id=in_chat(chat_id, parent) if parent and peer in ("", chat_id) else None,
        text=_html(message, document),
        markup="html",
        community=chat.name or chat.id if chat else None,
        action="edit" if message.edited else "create",
        created_at=message.date,
        updated_at=message.edited,
        metadata=provenance(message.from_id or message.sender, url, message.id),
    )


def _html(message: _Message, document: Document) -> str:
    if message.text is None and "rich_message" not in document:
        missing("text")
    beside = [_words(document.get(key)) for key in ("rich_message", "poll", "todo_list")]
    passages = [
        "".join(map(_part_as_html, message.text or ())),
        *(escape(each or "", quote=False) for each in (message.sticker_emoji, *beside)),
    ]
    return "\n\n".join(filter(None, passages))


def _part_as_html(part: _Part) -> str:
    text = escape(part.text, quote=False)
    if part.type == "blockquote":
        return f"<blockquote>{text}</blockquote>"
    return f'<a href="{escape(part.href)}">{text}</a>' if part.href else text


def _words(node: object, key: str = "") -> str:
    """All text in a poll, a list or a rich message. The parts of one text may share a word."""
    if isinstance(node, dict):
        names = sorted(node, key=lambda name: name not in _WORDS)  # A question, then its answers.
        return "\n".join(filter(None, (_words(node[name], name) for name in names)))
    if isinstance(node, list):
        between = "" if key in _WORDS else "\n"
        return between.join(filter(None, (_words(each, key) for each in node)))
    return node if isinstance(node, str) and key in _WORDS else ""


FORMAT = FormatSpec(read, split=split)
