"""Discord's and Slack's tokens, such as `<@412>` and `<#C04ZY|general>`, as readers see them."""

import re
from datetime import UTC, datetime

from ccc_core.markup.from_bbcode import unescape
from ccc_core.markup.passages import Link, Piece
from ccc_core.markup.tag_values import words_in

# Without a digit, an id of Slack's could be a shout.
_ID = r"(?:[0-9]++|[BCDGSUW](?=[A-Z]{0,14}[0-9])[A-Z0-9]{2,15}+)"
_LABEL = r"\|[^<>\n`]*+"
TOKEN = (
    rf"<(?:(?:@[!&]?{_ID}|#{_ID}|!subteam\^{_ID}|!(?:here|channel|everyone))(?:{_LABEL})?"
    rf"|(?:(?:https?://|mailto:|tel:)[^\s<>|`]++|!date\^[0-9]++\^[^<>|\n`]*+){_LABEL}"
    r"|(?:a?:[\w~-]++|/[\w -]++):[0-9]++|t:-?[0-9]{1,11}(?::[a-zA-Z])?)>"
)


def token_pieces(token: str) -> list[Piece]:
    """From a match of `TOKEN`."""
    target, _, label = unescape(token[1:-1]).partition("|")
    if target.startswith("!date"):
        return [label, words_in(re.sub(r"^!date|\{(?:date|time|ago)\w{0,14}\}", "", target))]
    if target.startswith("#"):
        return ["#" + (label.removeprefix("#") or "channel")]
    if target.startswith(("@", "!")):
        name = target[1:] if target[1:].isalpha() else "user"
        return ["@" + (label.removeprefix("@") or name)]
    if target.startswith((":", "a:")):
        return [f":{target.split(':')[1]}:"]
    if target.startswith("/"):
        return [target.partition(":")[0]]
    if target.startswith("t:"):
        seconds = max(int(target.split(":")[1]), 0)
        return [f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%d %H:%M} UTC"]
    return [label or target, Link(target, is_image=False)]
