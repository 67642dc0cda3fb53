"""The made-up life of two sites, which use the same ids and names. No text comes twice."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

from tests.support.events import comment, delete, delete_thread, erase, report

# The first is CCC_SITE, whose ids stay bare.
SITES = "one.example", "two.example"
THREADS, AUTHORS = 500, 200
# Changes fall on recent posts, so that one fault can lie between a post and its delete.
RECENT = 3
# An erasure reads the whole cache, so they thin out as it grows: about 100 in a million events.
ERASURES_PER_E_FOLD, FEWEST_EVENTS_PER_ERASURE = 20, 1000
START = datetime(2026, 1, 1, tzinfo=UTC)


@dataclass(eq=False)
class Post:
    id: str
    author: str
    texts: list[str] = field(default_factory=list)


class History:
    def __init__(self, chance):
        self._chance = chance
        self.events = []
        self.changed, self.deleted, self.erased_texts = set(), set(), set()
        self._sites = [_Site(self, chance, name) for name in SITES]

    def extend(self, count):
        for number in range(len(self.events), len(self.events) + count):
            site = self._chance.choice(self._sites)
            # An erasure races the posts of other partitions. With times, the outcome is the same.
            time = (START + timedelta(seconds=number)).isoformat()
            stamp = {"action": "create", "id_scope": site.name, "created_at": time}
            self.events.append(stamp | site.next_event(number))
        return self.events[-count:]


class _Site:
    def __init__(self, history, chance, name):
        self._history, self._chance, self.name = history, chance, name
        self._live, self._posts = defaultdict(list), 0

    def next_event(self, number):
        thread, author = f"t{self._chance.randrange(THREADS)}", self._someone()
        if self._chance.random() < min(
            1 / FEWEST_EVENTS_PER_ERASURE, ERASURES_PER_E_FOLD / (number + 1)
        ):
            return self._erase(author) if self._chance.random() < 0.5 else self._close(thread)
        posts, dice, text = self._live[thread], self._chance.random(), f"Post number {number}."
        other = self._chance.choice(posts[-RECENT:]) if posts else None
        if other and dice < 0.08:
            self._remove(posts, [other])
            return delete(other.id, thread=thread)
        if other and dice < 0.12:
            return report(other.id, thread=thread, metadata={"reporter": author})
        if other and dice < 0.24:
            self._history.changed.add(self._as_routed(other))
            return self._write(other, thread, text, action="edit")
        self._posts += 1
        posts.append(Post(f"c{self._posts}", author))
        return self._write(posts[-1], thread, text, parent=other and other.id)

    def _write(self, post, thread, text, **more):
        post.texts.append(text)
        return comment(post.id, thread=thread, text=text, metadata={"author": post.author}, **more)

    def _erase(self, author):
        for posts in self._live.values():
            theirs = [post for post in posts if post.author == author]
            self._history.erased_texts.update(text for post in theirs for text in post.texts)
            self._remove(posts, theirs)
        return erase(author)

    def _close(self, thread):
        posts = self._live[thread]
        self._history.erased_texts.update(text for post in posts for text in post.texts)
        self._remove(posts, list(posts))
        return delete_thread(thread)

    def _remove(self, posts, gone):
        for post in gone:
            posts.remove(post)
            self._history.changed.add(self._as_routed(post))
            self._history.deleted.add(self._as_routed(post))

    def _someone(self):
        return f"user{self._chance.randrange(AUTHORS)}"

    def _as_routed(self, post):
        return post.id if self.name == SITES[0] else f"{self.name}/{post.id}"
