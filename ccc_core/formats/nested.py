"""Replies that lie inside their parent's record, under a field map."""

from typing import Any

from ccc_core.formats.field_map import FieldMap
from ccc_core.formats.spec import Document

# Under any other key, a thing with a text may be a poll's option, a quote or an earlier version.
_REPLY_KEYS = {"answers", "children", "comments", "kids", "replies", "responses"}
_INHERITED = ("thread_id", "community", "id_scope")


def unnest(document: Document, fields: FieldMap) -> list[Any] | None:
    """The post and all replies within it, parents first. It takes them out of `document`."""
    posts, ahead = [], [document]
    while ahead:
        posts.append(post := ahead.pop())
        replies = _take_replies(post, fields)
        handed_down = {name: fields.find(post, name) for name in _INHERITED}
        for name, value in (handed_down | {"parent_id": fields.find(post, "id")}).items():
            for reply in replies:
                if value is not None and fields.find(reply, name) is None:
                    reply[fields.path(name)] = value
        ahead += reversed(replies)
    is_tree = len(posts) > 1 or any(document.get(key) == [] for key in _REPLY_KEYS)
    if is_tree and all(fields.find(document, name) is None for name in ("thread_id", "parent_id")):
        # A file's threads are found from the posts that say that they have no parent.
        posts[0] = document | {fields.path("parent_id"): None}
    return posts if is_tree else None


def _take_replies(post: Document, fields: FieldMap) -> list[Document]:
    """Looks through wrappers too, as in `replies.data` or `comments.edges.0.node`."""
    own_id, metadata = fields.find(post, "id"), fields.find(post, "metadata")
    replies = []
    ahead: list[tuple[Any, Any, bool]] = [(post, key, False) for key in reversed(post)]
    while ahead:
        holder, key, among_replies = ahead.pop()
        node, among_replies = holder[key], among_replies or key in _REPLY_KEYS
        if node is metadata or key == "metadata" or not isinstance(node, dict | list):
            continue
        if isinstance(node, dict) and _is_post(node, fields):
            if among_replies or _answers(node, own_id, fields):
                replies.append(node)
                holder[key] = None
        else:
            keys = list(node) if isinstance(node, dict) else range(len(node))
            ahead += [(node, each, among_replies) for each in reversed(keys)]
    return replies


def _is_post(node: Document, fields: FieldMap) -> bool:
    return fields.find(node, "text") is not None or fields.action(fields.pick(node)) == "delete"


def _answers(node: Document, own_id: object, fields: FieldMap) -> bool:
    parent = fields.find(node, "parent_id")
    return parent is not None and str(parent) == str(own_id)
