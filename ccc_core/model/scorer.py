"""The scorer that the product runs: a checked bundle under ONNX Runtime."""

from collections.abc import Collection
from pathlib import Path

from ccc_core.errors import CccError
from ccc_core.model.bundle import DEFAULT_BUNDLE, Bundle, BundleError
from ccc_core.model.quantiles import threshold
from ccc_core.model.reader import Encoded, Reader, needs_full_reading
from ccc_core.model.recent import RecentPosts
from ccc_core.model.runtime import CPU_PROVIDER, Graph
from ccc_core.model.scores import Reading, Scores
from ccc_core.model.windows import WindowCutter

# Processors round differently, and int8 magnifies that. docs/model/bundles.md has the measurements.
PROBE_TOLERANCE = 0.03
# From format 2 on, toxicity rises about three times as steeply.
_STEEP_PROBE_TOLERANCE = 0.1
_FULL_READINGS_KEPT = 256


class OnnxScorer:
    """Safe to share between threads. A score depends on nothing but the texts that it is of."""

    def __init__(
        self,
        bundle_dir: Path | str = DEFAULT_BUNDLE,
        *,
        threads: int = 1,
        provider: str = CPU_PROVIDER,
    ) -> None:
        """`bundle_dir` is a bundle's folder, or the name of one that is built in."""
        bundle_dir = Path(bundle_dir)
        bundle = Bundle.read(bundle_dir)
        self.manifest = bundle.manifest
        self._name = bundle.manifest.name
        self._folder = bundle_dir
        try:
            self._reader = Reader(
                WindowCutter(bundle.tokenizer, bundle.manifest.windows),
                Graph(bundle.model, threads, provider),
                Graph(bundle.pair, 1, provider) if bundle.pair else None,
                bundle.manifest.outputs,
                bundle.manifest.exit_bar,
                bundle.manifest.exit_tokens,
            )
            self.check_probes()
        except CccError:
            raise
        except Exception as error:  # Neither library's errors share a narrower base.
            raise BundleError(bundle_dir, f"cannot be run: {error}") from error
        self._recent = RecentPosts(self._reader.alone)
        self._in_full = RecentPosts(self._reader.in_full, _FULL_READINGS_KEPT)

    @property
    def name(self) -> str:
        return self._name

    @property
    def languages(self) -> Collection[str]:
        return self.manifest.tested_languages

    def score(self, text: str) -> Scores:
        return self._recent.encoded(text).reading.scores

    def read(self, text: str, parent: str | None = None) -> Reading:
        """The post's own scores come through `score`, so that a subclass's override counts."""
        scores = self.score(text)
        post = self._recent.encoded(text)
        post = post._replace(reading=post.reading._replace(scores=scores))
        if parent is None or post.embedding is None:
            return post.reading
        above = self._recent.encoded(parent)
        reading = self._reader.under(post, above)
        if needs_full_reading(post, above, reading):
            # Only `in_context` gains by it: what a post scores alone never depends on its parent.
            whole = self._exact(text, post)._replace(reading=post.reading)
            return self._reader.under(whole, self._exact(parent, above))
        return reading

    def _exact(self, text: str, post: Encoded) -> Encoded:
        return self._in_full.encoded(text) if post.is_estimate else post

    def sensitivity_threshold(self, review_budget: float) -> float:
        return threshold(self.manifest.quantiles, review_budget)

    def check_probes(self) -> None:
        tolerance = _STEEP_PROBE_TOLERANCE if self.manifest.outputs else PROBE_TOLERANCE
        for number, probe in enumerate(self.manifest.probes, start=1):
            actual = self._reader.read(probe.text, probe.parent).scores.by_name()
            for output, expected in probe.scores.by_name().items():
                if output not in actual or not abs(actual[output] - expected) <= tolerance:
                    raise BundleError(
                        self._folder,
                        f"probe {number} gives {output} {actual.get(output)}, not {expected}: "
                        "this processor or ONNX Runtime computes the model wrongly",
                    )
