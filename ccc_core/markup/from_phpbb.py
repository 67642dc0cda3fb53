"""The XML that phpBB and Flarum store (s9e/TextFormatter), as text.

An element in capitals says what its content is. `<s>`, `<e>` and `<i>` hold the markup as typed.
No XML parser reads it, because a parent's text is cut short, and a post may only look like this.
"""

import re
from collections.abc import Iterator

from ccc_core.markup.from_bbcode import BEFORE, BLOCKS, NAMES, TAG, Tag, unescape
from ccc_core.markup.from_html import aside, html_pieces
from ccc_core.markup.passages import PARAGRAPH, Aside, Link, Piece, QuoteMark
from ccc_core.markup.tag_values import speaker, words_in

_ROOT = re.compile(r'\s*+<[rt](?: xmlns:\w++="[^"<]*+")*+>')
_NODE = re.compile(
    r"<(?P<mark>[sei])>(?P<typed>[^<]*+)</(?P=mark)>"
    r"|<(?P<slash>/)?(?P<name>[rt]|[A-Z][A-Z0-9_]*+|html:\w++)"
    r"""(?P<attributes>(?: [\w:-]++=(?:"[^"<]*+"|'[^'<]*+'))*+)(?P<empty>/)?>"""
)
_ATTRIBUTE = re.compile(r"""([\w:-]++)=("[^"]*+"|'[^']*+')""")
_TAG = re.compile(TAG)
_BREAK = re.compile(r"<br/>\r?\n")  # The line's own end is stored too.


def is_phpbb(source: str) -> bool:
    return bool(_ROOT.match(source))


def phpbb_pieces(source: str) -> list[Piece]:
    source = _BREAK.sub("\n", source)
    pieces: list[Piece] = []
    names = set(NAMES)  # A forum's own tags are named as their elements are.
    image = author = ""
    done = 0
    for node in _NODE.finditer(source):
        pieces += _text(source[done : node.start()], image)
        done = node.end()
        if node["mark"]:
            pieces.append(_typed(unescape(node["typed"]), names, author))
            continue
        name = node["name"].removeprefix("html:").lower()
        names.add(name)
        pairs = _ATTRIBUTE.findall(node["attributes"])
        attributes = {key.lower(): unescape(value[1:-1]) for key, value in pairs}
        if name == "img":
            image = "" if node["empty"] else attributes.get("src", "")
        elif name == "quote":
            author = attributes.get("author", "")
        # phpBB also makes a link of an image's address.
        if not (name == "url" and image and attributes.get("url") == image):
            pieces += _edge(name, attributes, opens=not node["slash"])
    return pieces + _text(source[done:], image)


def _text(source: str, image: str) -> list[Piece]:
    if image and unescape(source) == image:
        return [aside(image)]
    return html_pieces(source) if "<" in source or "&" in source else [source]


def _edge(name: str, attributes: dict[str, str], *, opens: bool) -> Iterator[Piece]:
    if name in ("quote", "blockquote"):
        yield QuoteMark("phpbb", opens)
    elif name in BLOCKS:
        yield PARAGRAPH
    elif opens:
        yield BEFORE.get(name, "")
    for key, value in attributes.items():
        if key == "author":
            yield f"{value}:\n"
        elif key in ("alt", "title"):
            yield aside(value)
        elif key in ("url", "href", "src", "email"):
            yield Link(value, name == "img")


def _typed(markup: str, names: set[str], author: str) -> Aside:
    """Words are kept even here, since to any other forum `<s>` and `<i>` are only styles."""
    match = _TAG.fullmatch(markup)
    if not match or (tag := Tag.of(match)).name not in names or tag.uid:
        return words_in(markup)
    value = speaker(tag.value) if tag.name == "quote" else tag.value
    return words_in("" if value == author else value)
