"""Sample exports of chats."""

import json

from ccc_core.events.files import open_events
from ccc_core.formats import read_file
from tests.support.sources import CASES

TELEGRAM, DISCORD, SLACK = (
    json.loads((CASES / f"{name}.json").read_text()) for name in ("telegram", "discord", "slack")
)
ROOT_TS = "1772359200.000100"


def records(path):
    with open_events(path) as file:
        yield from read_file(file)


def account(*chats, left=()):
    return {
        "about": 'Your data, with {"messages":[1]} in a string.',
        "contacts": {"list": [{"first_name": "Bo"}] * 50},
        "chats": {"about": "", "list": chats},
        "left_chats": {"about": "", "list": left},
    }
