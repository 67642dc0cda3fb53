"""The formats on offer. To add one, write a module that declares `FORMAT`, and name it here."""

from importlib import import_module
from typing import TYPE_CHECKING, Literal

from ccc_core.formats.spec import FormatSpec

NAMES = (
    "ccc",
    "discourse",
    "reddit",
    "bluesky",
    "debezium",
    "cloudevents",
    "youtube",
    "wordpress",
    "disqus",
    "mastodon",
    "lemmy",
    "discord",
    "telegram",
    "slack",
    "stackexchange",
)

FORMATS: dict[str, FormatSpec] = {
    name: import_module(f"{__package__}.{name}").FORMAT for name in NAMES
}
ON_OFFER = ", ".join(NAMES)

if TYPE_CHECKING:
    FormatName = str
else:
    FormatName = Literal[NAMES]
