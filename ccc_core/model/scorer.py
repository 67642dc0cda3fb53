"""The scorer that the product runs: a checked bundle under ONNX Runtime."""

from collections.abc import Collection
from pathlib import Path

from ccc_core.errors import CccError
from ccc_core.model.bundle import (
    DEFAULT_BUNDLE,
    FIRST_FILE,
    LINE_FILE,
    MODEL_FILE,
    PAIR_FILE,
    POST_FILE,
    TOKENIZER_FILE,
    Bundle,
    BundleError,
    bundle_path,
)
from ccc_core.model.own_line import Clues, OwnLine
from ccc_core.model.quantiles import threshold
from ccc_core.model.runtime import CPU_PROVIDER, Graph
from ccc_core.model.scores import Reading, Scores
from ccc_core.model.sentence_reader import Graphs, SentenceReader
from ccc_core.model.window_reader import WindowReader
from ccc_core.model.windows import WindowCutter

# Processors round differently, and int8 magnifies that. docs/model/bundles.md has the measurements.
PROBE_TOLERANCE = 0.03
# From format 2 on, toxicity rises about three times as steeply.
_STEEP_PROBE_TOLERANCE = 0.1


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
        bundle_dir = bundle_path(bundle_dir)
        bundle = Bundle.read(bundle_dir)
        self.manifest = bundle.manifest
        self._name = bundle.manifest.name
        self._folder = bundle_dir
        try:
            self.line = OwnLine.load(bundle.files[LINE_FILE]) if LINE_FILE in bundle.files else None
            self._reader = _reader(bundle, threads, provider, self.line)
            self.check_probes()
        except CccError:
            raise
        except Exception as error:  # Neither library's errors share a narrower base.
            raise BundleError(bundle_dir, f"cannot be run: {error}") from error

    @property
    def name(self) -> str:
        return self._name

    @property
    def languages(self) -> Collection[str]:
        return self.manifest.tested_languages

    def score(self, text: str) -> Scores:
        return self.read(text).scores

    def read(self, text: str, parent: str | None = None) -> Reading:
        return self._reader.read(text, parent)

    def clues(self, text: str, parent: str | None = None) -> Clues:
        """For learning a line, which only a bundle that reads sentences can."""
        assert isinstance(self._reader, SentenceReader)
        return self._reader.clues(text, parent)

    def sensitivity_threshold(self, review_budget: float) -> float:
        return threshold(self.manifest.quantiles, review_budget)

    def check_probes(self) -> None:
        tolerance = _STEEP_PROBE_TOLERANCE if self.manifest.outputs else PROBE_TOLERANCE
        for number, probe in enumerate(self.manifest.probes, start=1):
            actual = self._reader.read_afresh(probe.text, probe.parent).scores.by_name()
            for output, expected in probe.scores.by_name().items():
                if output not in actual or not abs(actual[output] - expected) <= tolerance:
                    raise BundleError(
                        self._folder,
                        f"probe {number} gives {output} {actual.get(output)}, not {expected}: "
                        "this processor or ONNX Runtime computes the model wrongly",
                    )


def _reader(
    bundle: Bundle, threads: int, provider: str, line: OwnLine | None
) -> SentenceReader | WindowReader:
    manifest, files = bundle.manifest, bundle.files
    cutter = WindowCutter(files[TOKENIZER_FILE], manifest.windows)
    encoder = Graph(files[MODEL_FILE], 1 if manifest.cut_offs else threads, provider)
    small = files.keys() & {FIRST_FILE, POST_FILE, PAIR_FILE}
    heads = {name: Graph(files[name], 1, provider) for name in small}
    if manifest.cut_offs and manifest.outputs:
        graphs = Graphs(encoder, heads[POST_FILE], heads[PAIR_FILE], heads.get(FIRST_FILE))
        return SentenceReader(cutter, graphs, manifest.outputs, manifest.cut_offs, line, threads)
    return WindowReader(manifest, cutter, encoder, heads.get(PAIR_FILE))
