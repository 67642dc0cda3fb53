from concurrent.futures import ThreadPoolExecutor

import pytest

from ccc_core.errors import CccError
from ccc_core.model import DEFAULT_BUNDLE
from ccc_core.model.bundle import Bundle
from ccc_core.rollout.lineup import Lineup
from ccc_core.rollout.plan import Plan
from ccc_core.rollout.registry import Registry
from tests.support.bundles import flip_a_byte
from tests.support.scorers import KeywordScorer


def test_rollbacks_take_back_one_step_each():
    plan = Plan().promoting("a").promoting("b").with_shadow("c").with_canary("d", 0.05)
    seen = []
    for _ in range(4):
        seen.append((plan := plan.rolled_back()).roles)
    assert seen == [{"live": "b", "shadow": "c"}, {"live": "b"}, {"live": "a"}, {}]
    with pytest.raises(CccError, match="nothing to roll back"):
        plan.rolled_back()


def test_a_version_has_one_role():
    canary = Plan().with_shadow("a").with_canary("a", 0.05)
    assert canary.roles == {"canary": "a"}
    assert canary.with_shadow("a").roles == {"shadow": "a"}
    assert canary.promoting("a").promoting("a") == Plan(promoted=("a",))
    with pytest.raises(CccError, match="live already"):
        canary.promoting("a").with_canary("a", 0.5)


def test_a_wider_canary_keeps_its_threads():
    live, canary = KeywordScorer("live"), KeywordScorer("canary")

    def threads(share):
        lineup = Lineup(live, canary, share)
        return {n for n in range(10_000) if lineup.scorer_for_thread(str(n)) is canary}

    assert 430 < len(threads(0.05)) < 570
    assert threads(0.05) < threads(0.2) < threads(1) == set(range(10_000))


def test_changes_at_once_are_all_kept_and_never_half_seen(tmp_path):
    registry = Registry(tmp_path)

    def promote(name):
        registry.change("promote", lambda history: (name, history.plan.promoting(name)))
        return name in registry.read().plan.promoted

    with ThreadPoolExecutor(8) as pool:
        assert all(pool.map(promote, [f"v{n}" for n in range(40)]))
    assert len(registry.read().plan.promoted) == len(registry.read().changes) == 40


def test_a_version_is_never_written_twice(tmp_path):
    registry, bundle = Registry(tmp_path), Bundle.read(DEFAULT_BUNDLE)
    name = registry.add(bundle)
    assert registry.add(bundle) == registry.read().find(name[:3]) == name
    assert registry.read().versions == [name]
    flip_a_byte(registry.bundle(name))
    with pytest.raises(CccError, match="delete that folder"):
        registry.add(bundle)


@pytest.mark.parametrize(
    ("content", "cause"),
    [('{"format_version": 2}', "newer than 1"), ('{"changes": [', "damaged"), ("{}", "damaged")],
)
def test_an_unreadable_registry_is_refused_and_left_alone(tmp_path, content, cause):
    (tmp_path / "registry.json").write_text(content)
    with pytest.raises(CccError, match=cause):
        Registry(tmp_path).change("promote", lambda _: ("a", Plan()))
    assert (tmp_path / "registry.json").read_text() == content
