"""A bundle that takes no memory until a post needs it."""

import threading
from collections.abc import Callable, Collection
from pathlib import Path

from ccc_core.model.bundle import read_manifest
from ccc_core.model.quantiles import threshold
from ccc_core.model.scorer import OnnxScorer
from ccc_core.model.scores import Reading


class DeferredScorer:
    """Its manifest is checked at once, and the rest of it on first use."""

    def __init__(self, folder: Path, load: Callable[[Path], OnnxScorer] = OnnxScorer) -> None:
        self._manifest = read_manifest(folder)
        self.name: str = self._manifest.name
        self._folder, self._load = folder, load
        self._scorer: OnnxScorer | None = None
        self._is_needed = False
        self._lock = threading.Lock()

    @property
    def languages(self) -> Collection[str]:
        return self._manifest.tested_languages

    def read(self, text: str, parent: str | None = None) -> Reading:
        return self._loaded().read(text, parent)

    def sensitivity_threshold(self, review_budget: float) -> float:
        return threshold(self._manifest.quantiles, review_budget)

    def check_probes(self) -> None:
        if self._is_needed:
            self._loaded().check_probes()

    def _loaded(self) -> OnnxScorer:
        with self._lock:
            self._is_needed = True
            self._scorer = self._scorer or self._load(self._folder)
            return self._scorer
