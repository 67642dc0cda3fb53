"""CommonMark as text, with the BBCode, spoilers and chat tokens that forums mix into it."""

import re
from collections.abc import Callable, Iterator
from itertools import groupby
from typing import Any

import pyromark

from ccc_core.markup.from_html import aside, html_pieces
from ccc_core.markup.passages import PARAGRAPH, Link, Piece, QuoteMark
from ccc_core.markup.stand_ins import StandIns

_PARSER = pyromark.Markdown(options=pyromark.Options.ENABLE_STRIKETHROUGH)
_INLINE = ("Emphasis", "Strong", "Strikethrough", "Link", "Image", "Item")

# A parser drops `[label]: target` lines. A noncharacter put into each keeps it text.
_DEFUSER = "\ufdd0"
_MISREAD = re.compile(r"(?<=\])(?=:)")
_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")


def literal(text: str) -> str:
    """Markdown that reads as exactly this text."""
    return _PUNCTUATION.sub(r"\\\g<0>", text)


def markdown_pieces(source: str) -> list[Piece]:
    stand_ins = StandIns(source)
    events = map(_named, _PARSER.events(_MISREAD.sub(_DEFUSER, stand_ins.text)))
    return stand_ins.resolve(
        piece.replace(_DEFUSER, "") if isinstance(piece, str) else piece
        for piece in _pieces(events, stand_ins.as_typed)
    )


def _named(node: Any) -> tuple[str, Any]:
    """The parser writes a node as its name alone, or as a dict from its name to its content."""
    return (node, None) if isinstance(node, str) else next(iter(node.items()))


def _pieces(events: Iterator[tuple[str, Any]], as_typed: Callable[[str], str]) -> Iterator[Piece]:
    in_code = False
    for kind, run in groupby(events, key=lambda event: event[0]):
        contents = [content for _, content in run]
        if kind in ("Start", "End"):
            for name, details in map(_named, contents):
                in_code = (kind, name) == ("Start", "CodeBlock")
                yield from _edge(name, details, opens=kind == "Start")
        elif kind in ("Html", "InlineHtml"):
            yield from html_pieces("".join(contents).replace(_DEFUSER, ""), typed=True)
        elif kind == "Text" and not in_code:
            yield "".join(contents)
        else:
            yield from (as_typed(content or "\n") for content in contents)


def _edge(name: str, details: Any, *, opens: bool) -> Iterator[Piece]:
    if name == "BlockQuote":
        yield QuoteMark("markdown", opens)
    elif name not in _INLINE:
        yield PARAGRAPH
    if not opens:
        return
    if name == "Item":
        yield "\n- "
    elif name == "CodeBlock" and (label := _named(details)[1]):
        yield f"{label}\n"
    elif name in ("Link", "Image") and details["link_type"] == "Inline":
        yield from (aside(details[key].replace(_DEFUSER, "")) for key in ("dest_url", "title"))
        yield Link(details["dest_url"].replace(_DEFUSER, ""), name == "Image")
