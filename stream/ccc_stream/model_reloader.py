"""Follows the registry: loads and probes each new model beside the old, then swaps the lineup."""

import logging
import time
from collections.abc import Callable
from pathlib import Path

from prometheus_client import Counter, Gauge

from ccc_core.errors import CccError
from ccc_core.model.scores import Scorer
from ccc_core.rollout.lineup import Lineup
from ccc_core.rollout.registry import History, Registry
from ccc_stream.reloader import Reloader

log = logging.getLogger(__name__)

RETRY_SECONDS = 5

MODEL = Gauge("ccc_model", "1 for each model in a role.", ["role", "model"])
CANARY_SHARE = Gauge("ccc_canary_share", "The share of threads that the canary decides.")
LOAD_FAILURES = Counter("ccc_model_load_failures", "Bundles and registry files refused.")
LOADS_FAILING = Gauge("ccc_model_loads_failing", "Those of them that are still asked for.")


class ModelReloader(Reloader):
    """`lineup` is only ever replaced whole, so whoever reads it once has a consistent set."""

    lineup: Lineup

    def __init__(
        self,
        load: Callable[[Path | None], Scorer],
        folder: Path | None,
        on_lineup: Callable[[Lineup], None] = lambda _: None,
        *,
        with_shadow: bool = True,
    ) -> None:
        """`load(None)` gives the process's own model, which serves until one is promoted."""
        super().__init__(folder)
        registry = Registry(folder) if folder else None
        self._load, self._registry, self._on_lineup = load, registry, on_lineup
        self._with_shadow = with_shadow
        self._loaded: dict[str | None, Scorer] = {}
        self._history = registry.read() if registry else History(changes=())
        self._retry_at = 0.0

        # With no model to go on with, start from where rollbacks would lead.
        earlier = (self._scorer(name, {}) for name in reversed(self._history.plan.promoted))
        if not (live := next(filter(None, earlier), None)):
            live = self._loaded[None] = load(None)
        self._arrange(live)

    async def follow(self) -> None:
        self._announce()
        await super().follow()

    def refresh(self) -> None:
        assert self._registry
        try:
            history = self._registry.read()
            if self._history.changes and not history.changes:
                raise CccError(f"the registry at {self._registry.folder} is gone")
        except CccError as error:
            self._report(self._problems | {"registry": str(error)})
            return
        if history != self._history or (self._problems and time.monotonic() >= self._retry_at):
            self._history, before = history, self.lineup
            self._arrange(before.live)
            if self.lineup != before:
                self._announce()

    def _announce(self) -> None:
        roles = (f"{role} {scorer.name}" for role, scorer in self.lineup.roles.items())
        log.info("models: %s", ", ".join(roles))

    def _arrange(self, serving: Scorer) -> None:
        plan = self._history.plan
        problems: dict[str, str] = {}
        self.lineup = lineup = Lineup(
            live=self._scorer(plan.live, problems) or serving,
            canary=self._scorer(plan.canary, problems) if plan.canary else None,
            canary_share=plan.canary_share,
            shadow=self._scorer(plan.shadow, problems)
            if plan.shadow and self._with_shadow
            else None,
        )
        self._loaded = {k: v for k, v in self._loaded.items() if v in lineup.roles.values()}
        self._retry_at = time.monotonic() + RETRY_SECONDS
        _show(lineup)
        self._on_lineup(lineup)
        self._report(problems)

    def _scorer(self, name: str | None, problems: dict[str, str]) -> Scorer | None:
        if name not in self._loaded:
            try:
                self._loaded[name] = self._checked(name)
            except CccError as error:
                problems[name or "own"] = str(error)
        return self._loaded.get(name)

    def _checked(self, name: str | None) -> Scorer:
        folder = self._registry.bundle(name) if self._registry and name else None
        scorer = self._load(folder)
        if name and scorer.name != name:
            raise CccError(f"model bundle {folder}: it has been replaced by {scorer.name}")
        return scorer

    def _report(self, problems: dict[str, str]) -> None:
        LOAD_FAILURES.inc(self._complain(problems, self.lineup.live.name))
        LOADS_FAILING.set(len(problems))


def _show(lineup: Lineup) -> None:
    MODEL.clear()
    for role, scorer in lineup.roles.items():
        MODEL.labels(role, scorer.name).set(1)
    CANARY_SHARE.set(lineup.canary_share if lineup.canary else 0)
