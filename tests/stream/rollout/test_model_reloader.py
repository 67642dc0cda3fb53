import asyncio
import json
import logging
import shutil
from types import SimpleNamespace

import pytest
from prometheus_client import REGISTRY

from ccc_core.errors import CccError
from ccc_core.events.parsing import native
from ccc_core.rollout.lineup import Lineup
from ccc_core.rollout.registry import Registry
from ccc_core.routing.local import live_cases
from ccc_core.routing.pipeline import Pipeline
from ccc_core.routing.policy import Policy
from ccc_core.threads.cache import Expiry
from ccc_stream import model_reloader
from ccc_stream.kafka.names import Names
from ccc_stream.model_reloader import ModelReloader
from ccc_stream.worker import shadow as shadow_module
from ccc_stream.worker.outbox import Parcel
from ccc_stream.worker.route_stage import RouteStage
from tests.support.events import comment
from tests.support.scorers import KeywordScorer

POLICIES = SimpleNamespace(policy=Policy())


@pytest.fixture
def damaged():
    return {"bad"}


@pytest.fixture
def start(registry, damaged, monkeypatch):
    monkeypatch.setattr(model_reloader, "RETRY_SECONDS", 0)

    def load(folder):
        if folder and folder.name in damaged:
            raise CccError(f"{folder.name} is damaged")
        return KeywordScorer(folder.name if folder else "own")

    return lambda: ModelReloader(load, registry)


def promote(registry, *names):
    for name in names:
        Registry(registry).change("promote", lambda h, name=name: (name, h.plan.promoting(name)))


def failing():
    return REGISTRY.get_sample_value("ccc_model_loads_failing")


@pytest.mark.parametrize(
    ("promoted", "live"), [([], "own"), (["bad"], "own"), (["a", "b", "bad"], "b")]
)
def test_a_worker_starts_with_the_last_model_that_loads(start, registry, promoted, live):
    promote(registry, *promoted)
    assert (start().lineup.live.name, failing()) == (live, "bad" in promoted)


def test_a_refused_model_is_logged_once_and_taken_up_when_mended(start, registry, damaged, caplog):
    models = start()
    promote(registry, "bad")
    models.refresh()
    models.refresh()
    errors = [record.message for record in caplog.records if record.levelno == logging.ERROR]
    assert errors == ["bad is damaged; going on with own"]
    damaged.clear()
    models.refresh()
    assert (models.lineup.live.name, failing()) == ("bad", 0)


def test_a_registry_that_is_too_new_or_gone_changes_nothing(start, registry):
    promote(registry, "a")
    models = start()
    (registry / "registry.json").write_text('{"format_version": 2}')
    models.refresh()
    assert (models.lineup.live.name, failing()) == ("a", 1)
    with pytest.raises(CccError, match="upgrade"):
        start()
    shutil.rmtree(registry)
    models.refresh()
    assert (models.lineup.live.name, failing()) == ("a", 1)


def test_a_shadow_waits_for_a_gap_sheds_the_oldest_and_outlives_a_failure(monkeypatch):
    monkeypatch.setattr(shadow_module, "MOST_WAITING", 3)
    texts = [b"shed", b"shed too", b"first", b"poison", b"last"]
    lines = [b'{"id": "%s", "thread_id": "t", "text": "%s"}' % (text, text) for text in texts]
    models = SimpleNamespace(lineup=Lineup(KeywordScorer(), shadow=KeywordScorer("shadow")))
    busy, published = [True] * 5, asyncio.Queue()

    async def publish(trial):
        await published.put((trial.comment_id, len(busy)))

    def counts():
        name, outcomes = "ccc_shadow_posts_total", ("shed", "failed")
        return [REGISTRY.get_sample_value(name, {"outcome": outcome}) for outcome in outcomes]

    async def run():
        shadow = shadow_module.Shadow(models, POLICIES, publish, lambda: busy and busy.pop())
        for case in live_cases(enumerate(lines), native)[0]:
            shadow.offer(case)
        async with asyncio.timeout(60):
            task = asyncio.create_task(shadow.run())
            assert [await published.get(), await published.get()] == [("first", 0), ("last", 0)]
            task.cancel()

    shed, failed = counts()
    asyncio.run(run())
    assert counts() == [shed + 2, failed + 1]


def test_a_swap_during_a_batch_waits_for_the_next():
    class Replaced(KeywordScorer):
        def score(self, text):
            models.lineup = Lineup(KeywordScorer("new"))
            return super().score(text)

    models = SimpleNamespace(lineup=Lineup(Replaced("old")))
    route_stage = RouteStage(
        Pipeline(None, Policy()), models, POLICIES, Names("ccc"), Expiry(), lambda case: None
    )
    cases, _ = live_cases(enumerate(json.dumps(comment(n)).encode() for n in range(3)), native)

    def decided_by():
        (parcel,) = route_stage.score([Parcel(None, steps=cases)])
        return [each.decision.model for each in parcel.scored]

    assert (decided_by(), decided_by()) == (["old"] * 3, ["new"] * 3)
