"""From a post as it was published to the text that is scored and shown.

Nothing that a reader of the forum could see is dropped, so markup cannot hide it from the model.
"""

from typing import NamedTuple
from urllib.parse import unquote

from ccc_core import limits
from ccc_core.events.event import Markup
from ccc_core.markup.from_bbcode import bbcode_pieces
from ccc_core.markup.from_html import html_pieces
from ccc_core.markup.from_markdown import literal, markdown_pieces
from ccc_core.markup.from_phpbb import is_phpbb, phpbb_pieces
from ccc_core.markup.passages import Link, Post, assemble

__all__ = ["Post", "Reading", "literal", "read", "read_post", "read_with_links"]


class Reading(NamedTuple):
    post: Post
    links: tuple[Link, ...]

    @property
    def shown_links(self) -> tuple[str, ...]:
        """As many as fit a record, each after `link: ` or `image: `."""
        shown = [
            f"{'image' if is_image else 'link'}: {address[: limits.LINK_CHARS]}"
            + "…" * (len(address) > limits.LINK_CHARS)
            for address, is_image in self.links[: limits.LINKS]
        ]
        more = len(self.links) - limits.LINKS
        return (*shown, f"and {more:,} more") if more > 0 else tuple(shown)

    @property
    def searchable(self) -> str:
        """The whole text and every address in full. A browser takes `b%61d.org` for `bad.org`."""
        forms = (form for address, _ in self.links for form in (address, unquote(address)))
        return "\n".join([self.post.whole, *dict.fromkeys(forms)])


def read(text: str, markup: Markup) -> Reading:
    if markup == "plain":
        return Reading(Post(own=text, quoted="", whole=text), ())
    if markup == "html":
        pieces = phpbb_pieces(text) if is_phpbb(text) else html_pieces(text)
    else:
        pieces = bbcode_pieces(text) if markup == "bbcode" else markdown_pieces(text)
    links = dict.fromkeys(each for each in pieces if isinstance(each, Link) and each.address)
    return Reading(assemble(pieces), tuple(links))


def read_post(text: str, markup: Markup) -> Post:
    return read(text, markup).post


def read_with_links(text: str, markup: Markup) -> tuple[Post, tuple[str, ...]]:
    """Also gives the addresses that the markup hid, as a record shows them."""
    reading = read(text, markup)
    return reading.post, reading.shown_links
