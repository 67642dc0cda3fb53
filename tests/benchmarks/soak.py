"""`make soak`: workers and brokers fail again and again, and the outcome is held to `ccc route`."""

import argparse
import json
import random
import shutil
import signal
import sys
import time
from collections import Counter

from tests.benchmarks.rig import fresh_forum
from tests.benchmarks.soak_audit import audit, routed_meanwhile
from tests.benchmarks.soak_history import SITES, History
from tests.kafka.cluster import kafka_cluster
from tests.kafka.watching import all_in_sync
from tests.support import TINY_BUNDLE, eventually

# Every post is reviewed, so that its records carry its text.
ROUTING = {"model": TINY_BUNDLE, "toxicity_threshold": 0, "site": SITES[0]}
# A short session keeps hundreds of takeovers bearable, and a long wait spares idle brokers.
WORKER = {"session_seconds": 2, "fetch_wait_ms": 300, "fence": "on"}
WEIGHTS = {"kill_worker": 4, "pause_worker": 4, "wipe_worker": 0.5, "kill_broker": 1}
PATIENCE = 600


class Chaos:
    """Each fault strikes within a moment of a burst of events, which takes longer to route."""

    def __init__(self, cluster, forum, chance):
        self.cluster, self.forum, self.chance = cluster, forum, chance
        first = self._worker().ready()
        self.partitions = first.partitions
        self.workers = [first, self._worker()]
        self.exits = Counter()

    def strike(self, fault, events):
        eventually(self._all_ready, PATIENCE, 0.2)
        self.forum.publish(events, config={"enable.idempotence": True})
        time.sleep(self.chance.uniform(0, 0.3))
        getattr(self, fault)(self.chance.choice(self.workers))

    def kill_worker(self, victim):
        victim.kill()
        self._replace(victim)

    def wipe_worker(self, victim):
        victim.kill()
        shutil.rmtree(victim.settings["state_dir"])
        self._replace(victim)

    def pause_worker(self, victim):
        """Until the other has taken its partitions."""
        (other,) = (each for each in self.workers if each is not victim)
        with victim.frozen():
            eventually(lambda: self._has_all(other) or other.process.poll(), PATIENCE)
            time.sleep(self.chance.uniform(0, 0.5))

    def kill_broker(self, _):
        broker = self.chance.choice(list(self.cluster.brokers.values()))
        broker.kill()
        broker.start().ready()
        eventually(lambda: all_in_sync(self.forum), PATIENCE, 0.5)

    def settle(self):
        eventually(lambda: self._all_ready() and self.forum.backlog() == 0, 6 * PATIENCE, 2)

    def _all_ready(self):
        """As a supervisor would, it restarts a worker that has exited by itself."""
        for worker in [each for each in self.workers if each.process.poll() is not None]:
            self.exits[worker.log.splitlines()[-1]] += 1
            self._replace(worker)
        # One that has just woken says that it is ready, until it learns that it lost its share.
        return self._has_all(*self.workers) and all(
            worker.get("/readyz")[0] == 200 for worker in self.workers
        )

    def _has_all(self, *workers):
        return sum(worker.partitions for worker in workers) == self.partitions

    def _replace(self, worker):
        self.workers.remove(worker)
        self.workers.append(self._worker(state_dir=worker.settings["state_dir"]))

    def _worker(self, **settings):
        return self.forum.worker(**WORKER, **ROUTING, **settings)


def soak(faults, events_each):
    chance, started = random.Random(0), time.monotonic()
    plan = chance.choices(list(WEIGHTS), list(WEIGHTS.values()), k=faults)
    history = History(chance)
    bursts = [history.extend(events_each) for _ in plan]
    with (
        routed_meanwhile(history.events, ROUTING) as expected,
        kafka_cluster(brokers=3) as cluster,
        fresh_forum(cluster.address) as forum,
    ):
        chaos = Chaos(cluster, forum, chance)
        for number, (fault, burst) in enumerate(zip(plan, bursts, strict=True), 1):
            chaos.strike(fault, burst)
            print(f"\r{number} of {faults} faults", end="", file=sys.stderr)
        chaos.settle()
        errors, figures = audit(forum, chaos.workers, history, ROUTING, expected)
    figures |= {
        "faults": Counter(plan),
        "exits_of_their_own": chaos.exits,
        "minutes": round((time.monotonic() - started) / 60),
    }
    print("\n" + json.dumps({**figures, "errors": errors}, indent=2))
    return errors.total() == 0


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--faults", type=int, default=300)
    parser.add_argument("--events-each", type=int, default=1000, help="new events for each fault")
    size = parser.parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that no child is left.
    sys.exit(not soak(size.faults, size.events_each))
