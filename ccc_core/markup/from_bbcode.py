"""BBCode as text. Brackets that are no known tag, or that nothing closes, stay in the text."""

import html
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple, Self

from ccc_core.markup.from_html import aside
from ccc_core.markup.passages import PARAGRAPH, Aside, Link, Piece, QuoteMark
from ccc_core.markup.tag_values import speaker, words_in

_VERBATIM = ("code", "php", "html", "icode", "c", "noparse", "plain")
_IMAGES = ("img", "attach")
_LINKS = ("url", "email")
_LISTS = ("list", "ol", "ul")
_MENTIONS = ("user", "mention")
BLOCKS = (
    *("align", "center", "code", "details", "h1", "h2", "h3", "heading", "hr", "html", "indent"),
    *("justify", "left", "php", "pre", "right", "table", *_LISTS),
)
BEFORE = {"*": "\n- ", "li": "\n- ", "br": "\n", "tr": "\n", "td": " ", "th": " "}
"""What stands in the place of an opening tag."""
NAMES = frozenset(
    (
        *(*_VERBATIM, *_IMAGES, *_LINKS, *_MENTIONS, *BLOCKS, *BEFORE),
        *("attachment", "b", "background", "bgcolor", "big", "color", "colour", "del", "em"),
        *("flash", "font", "glow", "hide", "highlight", "i", "ins", "ispoiler", "mark", "media"),
        *("post", "quote", "s", "shadow", "size", "small", "spoil", "spoiler", "strike", "strong"),
        *("sub", "sup", "thread", "tt", "u", "video", "youtube"),
    )
)
# phpBB before 3.2 stores an id of the post's in each tag: `[b:2kq8x1ab]`, `[/list:u:2kq8x1ab]`.
TAG = (
    r"\[(?P<slash>/)?(?P<name>\*|[A-Za-z][A-Za-z0-9]*+)"
    r"(?::[a-z1](?=:))?(?::(?P<uid>[a-z0-9]{5,10}))?"
    r"(?(slash)|(?:(?:=| (?=[\w-]++=))"
    r"(?P<value>\"[^\"\n`]{0,200}+\"[^\[\]\n`]*+|[^\[\]\n`]*+))?)\]"
)
_TAG = re.compile(TAG)
_TARGET = re.compile(r"[\"']?(.*?)(?:[\"'](?= |$)|$)(.*)", re.DOTALL)


class Tag(NamedTuple):
    source: str
    name: str
    opens: bool
    uid: str
    value: str

    @classmethod
    def of(cls, match: re.Match[str]) -> Self:
        """From a match of `TAG`."""
        name, value = match["name"].lower(), match["value"] or ""
        return cls(match[0], name, not match["slash"], match["uid"] or "", value)


def bbcode_pieces(source: str) -> list[Piece]:
    items: list[Piece | Tag] = []
    done = 0
    for match in _TAG.finditer(source):
        if (tag := Tag.of(match)).name in NAMES:
            items += source[done : match.start()], tag
            done = match.end()
    items.append(source[done:])
    # Only phpBB, which the ids give away, stores its text with entities.
    if any(isinstance(each, Tag) and each.uid for each in items):
        items = [unescape(each) if isinstance(each, str) else each for each in items]
    return without_tags(items)


def unescape(text: str) -> str:
    """Only whole, short references: `?a=1&copy=2` is an address, and `int` refuses long ones."""
    return re.sub(r"&#?\w{1,8};", lambda match: html.unescape(match[0]), text)


def without_tags(mixed: Sequence[Piece | Tag]) -> list[Piece]:
    items = _with_code_as_text([each for each in mixed if each != ""])
    partners = _partners(items)
    has_list = any(isinstance(each, Tag) and each.name in _LISTS for each in items)
    pieces: list[Piece] = []
    for place, item in enumerate(items):
        if not isinstance(item, Tag):
            pieces.append(item)
        elif place not in partners and not _stands_alone(item, has_list=has_list):
            pieces.append(Aside(item.source) if _is_in_word(items, place) else item.source)
        else:
            # An id with no digit could be a word.
            pieces.append(Aside(item.uid if item.uid.isalpha() else ""))
            if item.opens:
                pieces += _opening(item, items, place, partners.get(place))
            elif item.name == "quote":
                pieces.append(QuoteMark("bbcode", opens=False))
            elif item.name in BLOCKS:
                pieces.append(PARAGRAPH)
    return pieces


def _with_code_as_text(items: list[Piece | Tag]) -> list[Piece | Tag]:
    last_closed = {
        each.name: place
        for place, each in enumerate(items)
        if isinstance(each, Tag) and not each.opens
    }
    code = None
    for place, item in enumerate(items):
        if not isinstance(item, Tag):
            continue
        if code is None:
            if item.opens and item.name in _VERBATIM and place < last_closed.get(item.name, 0):
                code = item.name
        elif item.name == code and not item.opens:
            code = None
        else:
            items[place] = item.source
    return items


def _partners(items: Sequence[Piece | Tag]) -> dict[int, int]:
    """The place of each tag's other half. Forums forgive tags that overlap."""
    unclosed: dict[str, list[int]] = defaultdict(list)
    partners: dict[int, int] = {}
    for place, item in enumerate(items):
        if not isinstance(item, Tag):
            continue
        if item.opens:
            unclosed[item.name].append(place)
        elif unclosed[item.name]:
            start = unclosed[item.name].pop()
            partners |= {start: place, place: start}
    return partners


def _stands_alone(tag: Tag, *, has_list: bool) -> bool:
    """Whether it is a tag even with no other half, as `a[i]` and `a[*]` are not."""
    if tag.name == "*":
        return has_list
    return tag.name in ("quote", "hr", "br") or bool(tag.uid or (tag.value and tag.name[1:]))


def _is_in_word(items: Sequence[Piece | Tag], place: int) -> bool:
    """Most forums close a tag that was left open, and so show `id[b]iot` as one word."""
    if not 0 < place < len(items) - 1:
        return False
    before, after = items[place - 1], items[place + 1]
    if not (isinstance(before, str) and isinstance(after, str)):
        return False
    return before[-1:].isalpha() and after[:1].isalpha()


def _opening(tag: Tag, items: list[Piece | Tag], place: int, end: int | None) -> Iterator[Piece]:
    """Also blanks an image's address in `items`, since readers do not see it."""
    closing = items[end] if end else None
    uid = closing.uid if isinstance(closing, Tag) else tag.uid
    value = unescape(tag.value.removesuffix(f":{uid}") if uid else tag.value)
    following = items[place + 1] if place + 1 < len(items) else None
    text = following if isinstance(following, str) else ""
    content = text.strip() if end == place + 2 else ""

    if tag.name == "quote":
        yield QuoteMark("bbcode", opens=True)
        if name := speaker(value):
            yield f"{name}:" if text.startswith("\n") else f"{name}:\n"
        return
    if tag.name in _LINKS and value and re.match(r"\[[\w:]+=", tag.source):
        address, rest = _TARGET.findall(value)[0]
        yield from (aside(address), words_in(rest), Link(address, is_image=False))
        return
    yield words_in(value)
    yield PARAGRAPH if tag.name in BLOCKS else BEFORE.get(tag.name, "")
    if tag.name in _LINKS:
        yield Link(content, is_image=False)
    elif tag.name in _IMAGES:
        addresses = re.findall(r"https?://[^\s\"']+", value)
        if content and not aside(content).text:
            items[place + 1] = ""
            addresses += [content] if tag.name == "img" else []
        yield from (Link(each, is_image=True) for each in addresses)
    elif tag.name in _MENTIONS and content and not content.startswith("@"):
        yield "@"
