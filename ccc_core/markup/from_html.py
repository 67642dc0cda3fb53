"""HTML as text. Whatever is not a well-formed tag of a known element stays in the text."""

import re
from html.parser import HTMLParser

from ccc_core.markup.passages import PARAGRAPH, Aside, Link, Piece, QuoteMark

_BLOCKS = (
    "address|article|aside|blockquote|body|caption|center|details|div|dl|figcaption|figure|footer|"
    "h[1-6]|header|hr|html|iframe|ol|p|pre|script|section|style|summary|table|tbody|tfoot|thead|ul"
)
_OTHERS = (
    "a|abbr|audio|b|bdi|bdo|big|br|cite|code|col|colgroup|dd|del|dt|em|font|i|img|input|ins|kbd|li|"
    "mark|path|picture|q|rp|rt|ruby|s|samp|small|source|span|strike|strong|sub|sup|svg|td|th|time|"
    "tr|tt|u|use|var|video|wbr"
)
_BLOCK = re.compile(_BLOCKS)
_BEFORE = {"br": "\n", "li": "\n- ", "tr": "\n", "dt": "\n", "dd": "\n", "td": " ", "th": " "}
_ATTRIBUTE = (
    r"""[a-z][\w:-]*+\s*+=\s*+(?:"[^"<]*+"|'[^'<]*+'|[^\s"'<>=]++)"""
    r"|allowfullscreen|checked|controls|disabled|download|hidden|open|data-[\w-]++"
)
KNOWN_TAG = (
    rf"(?ai:<(?:{_BLOCKS}|{_OTHERS})(?:\s++(?:{_ATTRIBUTE}))*+\s*+/?>|</(?:{_BLOCKS}|{_OTHERS})>)"
)
# The parser skips what it takes for a comment or a tag, and is quadratic on unfinished ones.
_NO_TAG = re.compile(rf"(?=<)(?!{KNOWN_TAG})<")
# `int` raises on thousands of digits. Eight are already past the last character.
_LONG_REFERENCE = re.compile(r"&#0*([0-9]{1,8})[0-9]*")
_USUAL_ATTRIBUTES = ("alt", "class", "height", "href", "open", "src", "title", "width")
_ADDRESS_OR_SIZE = re.compile(r"(?:[a-z]+://|mailto:|[/#])\S*|\d*(?:%|px)?")


def aside(value: str | None) -> Aside:
    """A link's target or an attribute's value, unless it is only an address or a size."""
    return Aside("" if not value or _ADDRESS_OR_SIZE.fullmatch(value) else value)


def html_pieces(source: str, *, typed: bool = False) -> list[Piece]:
    """`typed` is HTML inside Markdown, which some forums show as it was typed, values and all."""
    reader = _Reader(typed)
    reader.feed(_LONG_REFERENCE.sub(r"&#\1", _NO_TAG.sub("&lt;", source)))
    reader.close()
    return reader.pieces


class _Reader(HTMLParser):
    CDATA_CONTENT_ELEMENTS = ()  # type: ignore[misc]

    def __init__(self, typed: bool) -> None:
        super().__init__()
        self.pieces: list[Piece] = []
        self._typed = typed

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._edge(tag, opens=True)
        self.pieces.append(_BEFORE.get(tag, ""))
        words = [value for name, value in attrs if self._typed or name in ("alt", "title")]
        if self._typed:
            words += [name for name, _ in attrs if name not in _USUAL_ATTRIBUTES]
        self.pieces += map(aside, words)
        addresses = (value for name, value in attrs if name in ("href", "src") and value)
        self.pieces += (Link(address, tag == "img") for address in addresses)

    def handle_endtag(self, tag: str) -> None:
        self._edge(tag, opens=False)

    def handle_data(self, data: str) -> None:
        self.pieces.append(data)

    def _edge(self, tag: str, *, opens: bool) -> None:
        if tag == "blockquote":
            self.pieces.append(QuoteMark("html", opens))
        elif _BLOCK.fullmatch(tag):
            self.pieces.append(PARAGRAPH)
