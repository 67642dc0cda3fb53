"""What the exports of chats have in common."""

import re
from typing import Any

from ccc_core.formats.spec import Document

_NO_QUOTE = re.compile(r"^( *)>(?! |>> )", re.MULTILINE)
_END_OF_QUOTE = re.compile(r"^( *>.*\n)(?! *>)", re.MULTILINE)


def messages_in(holder: Any, known: Document) -> list[Any] | None:
    """Each of its `messages`, together with what is known of their chat."""
    messages = holder.get("messages") if isinstance(holder, dict) else None
    if not isinstance(messages, list):
        return None
    return [known | each if isinstance(each, dict) else each for each in messages]


def in_chat(chat: str | None, message_id: str) -> str:
    """For a system whose ids are unique only within a chat."""
    return f"{chat}:{message_id}" if chat else message_id


def as_commonmark(*passages: str | None) -> str:
    """A chat's quote needs a space and ends with its line. CommonMark's would hide the answer."""
    text = "\n\n".join(filter(None, passages))
    return _END_OF_QUOTE.sub(r"\1\n", _NO_QUOTE.sub(r"\1\\>", text))
