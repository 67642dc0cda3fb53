"""Lemmy's posts and comments, as its API shows them or as rows of its tables.

Each kind counts from 1, so an id is `post:7` or `comment:7`.
"""

from typing import Annotated, Any

from pydantic import AliasChoices, BaseModel, Field

from ccc_core.events.event import Event, as_name
from ccc_core.events.leniency import validated
from ccc_core.events.parsing import Headers
from ccc_core.events.times import Time
from ccc_core.formats.common import (
    at,
    holds_many,
    is_set,
    missing,
    provenance,
    site_of,
    under_title,
)
from ccc_core.formats.spec import Document, FormatSpec, Options
from ccc_core.markup import literal


class _Row(BaseModel):
    id: int
    ap_id: str | None = None
    # Lemmy 1.0 has the longer names.
    published: Time | None = Field(None, validation_alias=AliasChoices("published", "published_at"))
    updated: Time | None = Field(None, validation_alias=AliasChoices("updated", "updated_at"))


class _Post(_Row):
    name: str
    body: str | None = None
    url: str | None = None
    alt_text: str | None = None

    @property
    def text(self) -> str:
        # Before the body, whose last quote or code block would take them in.
        shown = [literal(each) for each in (self.url, self.alt_text) if each]
        return under_title(self.name, "\n\n".join([*shown, self.body or ""]))


class _Comment(_Row):
    post_id: int
    content: str
    path: Annotated[str, Field(pattern=r"^0(\.[0-9]+)*$")]
    """From 0 down to the comment itself, as in `0.24.27`."""

    @property
    def parent(self) -> str:
        above = self.path.split(".")[1:-1]
        return f"comment:{above[-1]}" if above else f"post:{self.post_id}"


class _Deleted(_Row):
    post_id: int | None = None


def split(document: Document) -> list[Any] | None:
    """The views of a list or a search. Posts go first, since comments answer them."""
    lists = [document.get(name) for name in ("posts", "comments", "items")]
    if not any(isinstance(each, list) for each in lists):
        return None
    return [view for each in lists if isinstance(each, list) for view in each]


def read(document: Document, headers: Headers, options: Options) -> Event | None:
    if split(document) is not None:
        holds_many("a list", "posts and comments")
    view = document.get("comment_view") or document.get("post_view") or document
    kind, row = _row_in(view) or missing("comment")
    if is_set(row.get("deleted")):
        gone = validated(_Deleted.model_validate, _filled(row), is_delete=True, needed=["id"])
        post_id = gone.id if kind == "post" else gone.post_id
        thread = f"post:{post_id}" if post_id else None
        return Event(action="delete", id=f"{kind}:{gone.id}", thread_id=thread)
    # A removal may be ours. As a delete it would take the post out of the console, and with it the
    # undo. Nor is it an edit, although Lemmy blanks the text.
    if is_set(row.get("removed")):
        return None
    is_private = str(at(view, "community.visibility")).lower() == "private"
    if is_private and not options.private_messages:
        return None

    post = (_Post if kind == "post" else _Comment).model_validate(_filled(row))
    if isinstance(post, _Comment):
        text, thread, parent = post.content, f"post:{post.post_id}", post.parent
    else:
        assert isinstance(post, _Post)
        text, thread, parent = post.text, f"post:{post.id}", None
    author = _handle(view.get("creator")) or as_name(row.get("creator_id"))
    return Event(
        id=f"{kind}:{post.id}",
        thread_id=thread,
        parent_id=parent,
        text=text,
        markup="markdown",
        action="edit" if post.updated else "create",
        # An author can take a delete back, and nothing in the record says so.
        recreate=True,
        community=_handle(view.get("community")) or row.get("community_id"),
        created_at=post.published,
        updated_at=post.updated,
        metadata=provenance(author, post.ap_id, post.id),
    )


def _row_in(view: Any) -> tuple[str, Document] | None:
    if isinstance(view, dict):
        # A comment's view holds its post too.
        if isinstance(view.get("comment"), dict):
            return "comment", view["comment"]
        if "comment" not in view and at(view, "post.community_id") is not None:
            return "post", view["post"]
        if "post_id" in view and "creator_id" in view:
            return "comment", view
        if "community_id" in view and "creator_id" in view:
            return "post", view
    return None


def _filled(row: Document) -> Document:
    """A table's export has empty cells for nulls."""
    return {name: value for name, value in row.items() if value != "" or name == "content"}


def _handle(actor: object) -> str | None:
    """Names are unique only on their own server, so another server's get its host."""
    name, address = as_name(at(actor, "name")), at(actor, "actor_id") or at(actor, "ap_id")
    if name and at(actor, "local") is False and isinstance(address, str):
        return f"{name}@{site_of(address).partition('/')[0]}"
    return name


FORMAT = FormatSpec(read, split=split)
