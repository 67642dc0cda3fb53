"""The templates, and how they put records into words. All that they print is escaped."""

import time
from datetime import UTC, datetime

import jinja2
from pydantic import HttpUrl

from ccc_core.events.event import as_name
from ccc_core.model.scores import Attributes
from ccc_core.records.decisions import REASONS_IN_WORDS, Decision, why
from ccc_core.text.language import LANGUAGE_NAMES
from ccc_stream.console.store.database import DAY
from ccc_stream.console.web.forms import address
from ccc_stream.console.web.marks import compact, direction

ROUTES_IN_WORDS = {
    "review_thread": "Thread review",
    "review_post": "Post review",
    "allow": "Random sample",
}
_OBSTACLES = {
    "changed": "the post or its thread has changed.",
    "taken": "another moderator has it.",
    "judged": "it has been judged already.",
    "deleted": "it was deleted.",
    "cleared": "it was decided again, and needs no review now.",
    "moved_on": "that page was out of date.",
}
NOTICES = {
    **{
        f"take_{name}": f"That post cannot be opened: {cause}" for name, cause in _OBSTACLES.items()
    },
    **{
        f"answer_{name}": f"Your answer was not recorded: {cause}"
        for name, cause in _OBSTACLES.items()
    },
    "undone": "Undone. That post has since been withdrawn or taken, so it is not shown.",
    "overruled": "Nothing was undone: that verdict has been changed since.",
    "verdict_changed": "The verdict is recorded.",
    "change_overtaken": "The verdict was not changed: someone else has just changed it.",
    "change_gone": "The verdict was not changed: it was undone, or its post is gone.",
    "saved": "Saved.",
}


def forum_link(decision: Decision) -> HttpUrl | None:
    """Parsed as a browser parses it, so no spelling of another scheme gets through."""
    try:
        return HttpUrl(decision.metadata.get("url", ""))
    except ValueError:
        return None


def age(since: float) -> str:
    return duration(time.time() - since)


def moment(when: datetime | float) -> str:
    at = when if isinstance(when, datetime) else datetime.fromtimestamp(when, UTC)
    return f"{at:%Y-%m-%d %H:%M %Z}"


def date(day: int) -> str:
    return f"{datetime.fromtimestamp(day * DAY, UTC):%b %d}"


def duration(seconds: float) -> str:
    for unit, size, least in (("days", 86_400, 2), ("h", 3_600, 1), ("min", 60, 1)):
        if seconds >= least * size:
            return f"{seconds // size:.0f} {unit}"
    return "<1 min"


def templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("ccc_stream.console.web"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        auto_reload=False,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {
        "ROUTES": ROUTES_IN_WORDS,
        "REASONS": REASONS_IN_WORDS,
        "LANGUAGES": LANGUAGE_NAMES,
        "NOTICES": NOTICES,
        "ATTRIBUTES": {
            name: name.replace("self_", "self-").replace("_", " ").capitalize()
            for name in Attributes.model_fields
        },
        "address": address,
    }
    environment.filters |= {
        "forum_link": forum_link,
        "why": why,
        "age": age,
        "duration": duration,
        "moment": moment,
        "date": date,
        "compact": compact,
        "direction": direction,
        "as_name": as_name,
        "number": "{:,.0f}".format,
        "percent": "{:.0%}".format,
    }
    return environment
