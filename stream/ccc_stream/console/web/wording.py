"""The templates, and how they put records into words. All that they print is escaped."""

import time
from datetime import UTC, datetime

import jinja2
from pydantic import HttpUrl

from ccc_core.events.event import as_name
from ccc_core.model.scores import Attributes
from ccc_core.records.decisions import REASONS_IN_WORDS, Decision, why
from ccc_core.text.language import LANGUAGE_NAMES
from ccc_stream.console.store import statistics
from ccc_stream.console.store.conversation import MOST_COUNTED
from ccc_stream.console.store.database import DAY
from ccc_stream.console.web.forms import LONGEST_NOTE, address
from ccc_stream.console.web.marks import compact, direction

ROUTES_IN_WORDS = {
    "review_thread": "Thread review",
    "review_post": "Post review",
    "allow": "Random sample",
}
STATES_IN_WORDS = {
    "waiting": "Waits for a verdict",
    "toxic": "Judged toxic",
    "harmless": "Judged harmless",
    "allowed": "Allowed",
    "deleted": "Deleted",
    "held": "With another moderator",
    "appealed": "Appeal against your verdict",
    "judged_before": "You have judged it before",
    "skipped": "You skipped it",
    "gone": "Withdrawn",
}
# `ccc act` reports within seconds, unless something is wrong.
_ACTION_SECONDS = 60
_OBSTACLES = {
    "changed": "the post or its thread has changed.",
    "taken": "another moderator has it.",
    "judged": "it has been judged already.",
    "deleted": "it was deleted.",
    "cleared": "it was decided again, and needs no review now.",
    "moved_on": "that page was out of date.",
    "own_verdict": "its appeal is against your own verdict, so a colleague has to judge it.",
    "rule_gone": "that rule is no longer in the policy.",
}
_REFUSALS = _OBSTACLES | {
    "changed": "the post or its thread has changed. Read it again.",
    "overtaken": "someone else has just changed it.",
    "gone": "it was undone, or its post is gone.",
    "long_note": f"a note has at most {LONGEST_NOTE:,} characters.",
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
    **{f"change_{name}": f"No verdict was recorded: {cause}" for name, cause in _REFUSALS.items()},
    "verdict_given": "The verdict is recorded.",
    "earlier_judged": "The verdict on the earlier text is recorded. It hides no newer text.",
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
    hours, minutes = divmod(int(seconds // 60), 60)
    parts = {"h": hours, "min": minutes} if hours < 48 else {"days": hours // 24, "h": hours % 24}
    return " ".join(f"{count} {unit}" for unit, count in parts.items() if count > 0) or "<1 min"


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
        "STATES": STATES_IN_WORDS,
        "REASONS": REASONS_IN_WORDS,
        "COUNTED_AS": {
            statistics.SAMPLE: "Random sample",
            statistics.SECOND_LOOK: "Appeals and other second looks",
        },
        "MOST_COUNTED": MOST_COUNTED,
        "LONGEST_NOTE": LONGEST_NOTE,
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
        "is_overdue": lambda since: time.time() - since > _ACTION_SECONDS,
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
