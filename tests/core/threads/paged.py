"""One partition of a worker, with no broker."""

from ccc_core import Policy, standing_decisions
from ccc_core.events.envelope import Arrival, Source
from ccc_core.events.event import ERASURES, Event
from ccc_core.routing.pipeline import Pipeline
from ccc_core.threads.cache import Cache, Expiry, comment_key
from ccc_core.threads.copies import forget_parents, has_unlisted_replies, take_unlisted_copies
from ccc_core.threads.erasure import erase as erase_page
from ccc_core.threads.join import join
from tests.support.routing import addressed
from tests.support.scorers import KeywordScorer

EVERYTHING = Policy(review_budget=1, toxicity_threshold=0)
NOW_MS = 1_800_000_000_000


class Partition:
    """A worker's loop, with pages of one entry that queue behind the other events."""

    def __init__(self, store=None, policy=EVERYTHING, expiry=None, site=None, scorer=KeywordScorer):
        self.store, self.sent, self.log = store or {}, [], []
        self._cache = Cache(self.store, expiry or Expiry(), site)
        self._pipeline = Pipeline(lambda _: scorer(), policy)
        self._published = self._done = 0

    def publish(self, *events):
        for event in events:
            self._published += 1
            source = Source(topic="c", offset=self._published, timestamp_ms=NOW_MS)
            self.log.append(Arrival.of(Event(**event), source))
        while self._done < len(self.log):
            self._step(self.log[self._done], self._done + 100)
            self._done += 1
        return self

    def _step(self, arrival, offset):
        is_erasure = arrival.event.action in ERASURES
        steps = [] if is_erasure or arrival.after else join(self._cache, arrival, offset)
        if is_erasure or has_unlisted_replies(self._cache, arrival):
            page = sorted(
                each for each in self.store.items() if each[0] > comment_key(arrival.after)
            )
            take = erase_page if is_erasure else take_unlisted_copies
            found, last = take(self._cache, arrival, page, offset, most_searched=1)
            steps += found
            self.log += [arrival.model_copy(update={"after": last})] if last else []
        self.sent += addressed(self._pipeline, steps)
        forget_parents(self._cache, steps)

    def standing(self):
        return standing_decisions(record for record, to in self.sent if to != ("sample",))

    def remains(self):
        """The cache, and what compaction leaves of each topic."""
        last = {(topic, r.comment_id): r.model_dump_json() for r, to in self.sent for topic in to}
        return str([*last.values(), *self.store.values()])
