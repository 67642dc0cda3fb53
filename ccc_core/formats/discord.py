"""DiscordChatExporter's JSON and CSV. A channel is one thread, as is each of Discord's threads."""

import re
from collections import Counter
from collections.abc import Iterator
from hashlib import sha256
from io import BufferedReader
from pathlib import Path
from typing import Any

import orjson
from pydantic import AliasChoices, AliasPath, BaseModel, Field, ValidationError
from pydantic.alias_generators import to_camel

from ccc_core.events.csv_rows import has_header
from ccc_core.events.event import Event, Id, Name
from ccc_core.events.files import Line, read_lines
from ccc_core.events.parsing import Headers
from ccc_core.events.times import Time
from ccc_core.formats.chats import as_commonmark, messages_in
from ccc_core.formats.common import holds_many, provenance, with_fields
from ccc_core.formats.spec import Document, FormatSpec, Options

# A type that the exporter has no name for is a number. Of those, 20 and 23 answer a command.
_SERVICE = re.compile(
    r"Recipient(Add|Remove)|Call|Channel(NameChange|IconChange|PinnedMessage)|GuildMemberJoin"
    r"|Thread(Created|StarterMessage)|PollResult|(?!(0|19|20|23)$)\d+"
)
# A row has no type. A notice with a name in it is read, since the name could be an insult.
_NOTICE = re.compile(
    r"(Joined the server|Pinned a message|Started a thread|Left the group"
    r"|(Added|Removed) a recipient|Changed the channel (name|icon)"
    r"|Started a call that lasted [\d,]+ minutes)\."
)
_COLUMNS = frozenset(("date", "content"))
_AUTHOR_COLUMNS = ("author_id", "authorid")
_HEADER_BYTES = 4_096
_CHANNEL_IN_NAME = re.compile(r"(?:.* - )?(?P<name>.*) \[(?P<id>\d+)\]")
_UNNAMED_CHANNEL = "discord"


class _Channel(BaseModel):
    id: Id
    type: Name = None
    name: Name = None
    category: Name = None

    @property
    def community(self) -> str:
        """The exporter gives a thread's channel as its category."""
        return (self.category if "Thread" in (self.type or "") else self.name) or self.id


class _Reference(BaseModel, alias_generator=to_camel):
    type: Name = None
    message_id: Name = None
    channel_id: Name = None


class _Field(BaseModel):
    name: str | None = None
    value: str | None = None


class _Embed(BaseModel):
    title: str | None = None
    description: str | None = None
    fields: list[_Field] = []

    @property
    def passages(self) -> list[str | None]:
        fields = (text for each in self.fields for text in (each.name, each.value))
        return [self.title, self.description, *fields]


class _Author(BaseModel, alias_generator=to_camel):
    id: Name = None
    name: Name = None
    is_bot: bool | None = None


class _Message(BaseModel, alias_generator=to_camel):
    id: Id
    timestamp: Time
    content: str
    author: _Author
    type: Name = None
    timestamp_edited: Time | None = None
    reference: _Reference | None = None
    embeds: list[_Embed] | None = None
    forwarded: str | None = Field(None, validation_alias=AliasPath("forwardedMessage", "content"))
    guild: Name = Field(None, validation_alias=AliasPath("guild", "id"))
    channel: _Channel | None = None


class _Row(BaseModel):
    author_id: Id = Field(validation_alias=AliasChoices(*_AUTHOR_COLUMNS))
    date: Time
    content: str
    channel: _Channel | None = None
    repeat: int = 0

    @property
    def id(self) -> str:
        """It outlasts an edit, unless the time is too coarse to tell an author's posts apart."""
        text = None if self.date.microsecond else self.content
        known = [self.channel and self.channel.id, self.author_id, self.date, text, self.repeat]
        return sha256(orjson.dumps([str(each) for each in known])).hexdigest()[:20]


def split(document: Document) -> list[Any] | None:
    known: Document = {key: document[key] for key in ("guild", "channel") if key in document}
    return messages_in(document, known)


def read(document: Document, headers: Headers, options: Options) -> Event | None:
    if split(document) is not None:
        holds_many("an export", "messages")
    if any(column in document for column in _AUTHOR_COLUMNS):
        return _from_row(_Row.model_validate(document))
    message = _Message.model_validate(document)
    channel = message.channel
    is_direct = channel is not None and (channel.type or "").startswith("Direct")
    if _SERVICE.fullmatch(message.type or "") or (is_direct and not options.private_messages):
        return None
    guild = "@me" if is_direct else message.guild
    url = guild and channel and f"https://discord.com/channels/{guild}/{channel.id}/{message.id}"
    # A person's embeds are previews of other sites. A bot's are what it says.
    embeds = message.embeds if message.author.is_bot else None
    embedded = (text for embed in embeds or () for text in embed.passages)
    return Event(
        id=message.id,
        thread_id=channel.id if channel else _UNNAMED_CHANNEL,
        parent_id=_parent(message),
        text=as_commonmark(message.content, message.forwarded, *embedded),
        markup="markdown",
        community=channel.community if channel else None,
        action="edit" if message.timestamp_edited else "create",
        created_at=message.timestamp,
        updated_at=message.timestamp_edited,
        metadata=provenance(message.author.id or message.author.name, url, message.id),
    )


def _parent(message: _Message) -> str | None:
    """A forward, or a post from a followed channel, refers to a message that it does not answer."""
    reference, channel = message.reference, message.channel
    if not reference or reference.type == "Forward":
        return None
    is_elsewhere = channel and reference.channel_id not in (None, channel.id)
    return None if is_elsewhere else reference.message_id


def _from_row(row: _Row) -> Event | None:
    if _NOTICE.fullmatch(row.content):
        return None
    return Event(
        id=row.id,
        thread_id=row.channel.id if row.channel else _UNNAMED_CHANNEL,
        text=as_commonmark(row.content),
        markup="markdown",
        community=row.channel.community if row.channel else None,
        created_at=row.date,
        metadata=provenance(row.author_id, None, None),
    )


def export(file: BufferedReader) -> Iterator[Line] | None:
    return _rows(file) if has_header(file.peek()[:_HEADER_BYTES], _COLUMNS) else None


def _rows(file: BufferedReader) -> Iterator[Line]:
    """Only the file's name tells the channel, and only their order tells equal rows apart."""
    named = _CHANNEL_IN_NAME.match(Path(str(file.name)).name)
    known: Document = {"channel": named.groupdict()} if named else {}
    seen: Counter[str] = Counter()
    date = None
    for number, value in read_lines(file):
        try:
            row = _Row.model_validate_json(value)
        except ValidationError:
            yield number, value
            continue
        if row.date != date:
            seen, date = Counter(), row.date
        yield number, with_fields(value, known | {"repeat": seen[row.id]})
        seen[row.id] += 1


FORMAT = FormatSpec(read, split=split, export=export)
