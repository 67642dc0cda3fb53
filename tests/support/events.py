"""Model-written events."""

CALM = "Thanks, the map of the route was a real help."
RUDE = "You are a stupid idiot and everyone here knows it."


def comment(id, parent=None, *, thread="t", text=CALM, **more):
    return {"id": id, "thread_id": thread, "parent_id": parent, "text": text, **more}


def delete(id, *, thread="t"):
    return {"id": id, "thread_id": thread, "action": "delete"}


def by(author, id, parent=None, **more):
    """Its text names its author, so that a search of bytes finds what is left of it."""
    more = {"text": f"words by {author}, in {id}"} | more
    return comment(id, parent, metadata={"author": author}, **more)


def erase(author, **more):
    return {"action": "erase_author", "author": author, **more}


def delete_thread(thread="t", **more):
    return {"action": "delete_thread", "thread_id": thread, **more}


def report(id, *, thread="t", **more):
    return {"action": "report", "id": id, "thread_id": thread, **more}


def appeal(id, *, thread="t", **more):
    return report(id, thread=thread, **more) | {"action": "appeal"}


def minute(number):
    return f"2026-12-01T10:{number:02}:00Z"


def chains(threads, depth, start=0):
    """Level by level, so that a reply needs a parent that was cached long before it."""
    return [
        comment(
            f"t{thread}-{level}",
            f"t{thread}-{level - 1}" if level else None,
            thread=f"t{thread}",
            text=f"{RUDE if (thread + level) % 7 == 0 else CALM} ({thread}, {level})",
        )
        for level in range(start, depth)
        for thread in range(threads)
    ]
