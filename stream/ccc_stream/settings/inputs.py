"""How the forum writes its events."""

from pydantic import Field

from ccc_core import formats
from ccc_core.events.event import Markup
from ccc_core.events.parsing import Format
from ccc_core.formats.reading import PRIVATE_CATEGORIES
from ccc_stream.settings.base import Settings


class InputSettings(Settings):
    format: formats.FormatName = Field("ccc", description=f"One of {formats.ON_OFFER}.")
    field_map: str | None = Field(
        None, description="Where the fields lie, like text=body,author=user.name."
    )
    markup: Markup = Field(
        "plain", description="plain, markdown, html or bbcode, for events that do not say."
    )
    private_messages: bool = Field(False, description="Route private messages and whispers too.")
    private_categories: str = Field(
        PRIVATE_CATEGORIES,
        description="Discourse's categories that count as private, by slug or id, with commas.",
    )
    site: str | None = Field(
        None, description="The id_scope whose ids stay bare, like forum.example. Others get theirs."
    )

    def reader(self) -> Format:
        return formats.reader(
            self.format,
            self.field_map,
            self.markup,
            private_messages=self.private_messages,
            private_categories=self.private_categories,
            site=self.site,
        )
