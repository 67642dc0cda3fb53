"""A `ccc act` process at a `Forum`."""

from ccc_core.records.actions import Action
from tests.support import CCC
from tests.support.sites import SECRET


def start(forum, site, *flags, **settings):
    defaults = {"action_url": site.url, "action_secret": SECRET, "backoff_seconds": 0.02}
    defaults["state_dir"] = forum.folder / "act"
    return forum.start([*CCC, "act", *flags], **defaults | settings)


def judge(forum, *verdicts):
    documents = [each.model_dump(mode="json") for each in verdicts]
    forum.publish(documents, key="comment_id", topic=forum.names.verdicts)


def outcomes(forum):
    """Whether `failing` comes before a final one depends on timing, so it is left out."""
    messages = forum.read(forum.names.actions)
    found = (Action.model_validate_json(message.value()).outcome for message in messages)
    return [each for each in found if each != "failing"]
