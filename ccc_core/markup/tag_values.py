"""What to keep of a BBCode tag's value. A forum that lacks the tag shows it, words and all."""

import re

from ccc_core.markup.passages import Aside

_COLOURS = (
    "(?:dark|light|medium|pale|deep|dim|hot)?"
    "(?:alice|cadet|cornflower|dodger|forest|lawn|lime|midnight|orange|powder|rosy|royal|saddle|"
    "sandy|sea|sky|slate|spring|steel|olive|indian|blue|green|yellow|violet)?"
    "(?:aqua|aquamarine|azure|beige|black|blue|brown|chartreuse|chocolate|coral|crimson|cyan|"
    "firebrick|fuchsia|gold|goldenrod|gr[ae]y|green|indigo|ivory|khaki|lavender|lemonchiffon|lime|"
    "magenta|maroon|navy|olive|orange|orchid|pink|plum|purple|red|salmon|sienna|silver|tan|teal|"
    "thistle|tomato|turquoise|violet|wheat|white|yellow)|transparent|rgba?|hsla?"
)
_FONTS = (
    "arial|book antiqua|calibri|cambria|century gothic|comic sans|consolas|courier(?: new)?|"
    "garamond|georgia|helvetica(?: neue)?|impact|lucida (?:console|sans)|monospace|ms|narrow|"
    "open sans|palatino(?: linotype)?|roboto|sans|segoe ui|serif|tahoma|times(?: new roman)?|"
    "trebuchet|verdana"
)
_LAYOUT = (
    "align|alt|center|config|decimal|full|height|justify|large|left|medium|right|size|small|thumb|"
    "title|true|type|unfurl|width|youtube|vimeo|xx|[a-z]|[0-9]++(?:px|pt|r?em|x[0-9]++)?"
)
_ADDRESS = r"(?:[a-z]{1,12}://|mailto:)[^\s\"']*+"
_NO_WORDS = re.compile(
    rf"{_ADDRESS}|#[0-9a-f]{{3,8}}\b|\b(?:{_COLOURS}|{_FONTS}|{_LAYOUT})\b", re.IGNORECASE
)
# How Discourse, XenForo, vBulletin, phpBB, MyBB and SMF point at the post that is quoted.
_POINTER = re.compile(
    r", ?(?:(?:post|topic|member): ?\d+|full:true)|;n?\d+|^(?:author|name)=|[\"“”]"
    r"| (?:(?:post|user|msg)_id|time|timestamp|date|dateline|pid|post)=[\"']?\d+'?"
    r"| link=(?:topic|msg|board)=[\d.#msg]+"
)


def words_in(value: str) -> Aside:
    """The value, unless it holds only addresses, numbers, colours, fonts and the like."""
    has_words = any(map(str.isalpha, _NO_WORDS.sub("", value)))
    return Aside(value.strip("\"' \n") if has_words else "")


def speaker(value: str) -> str:
    """Whom a quote names."""
    return _POINTER.sub("", value).strip("' ")
