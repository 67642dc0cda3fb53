"""Which model scores, and on what."""

from pathlib import Path
from typing import Annotated

from pydantic import BeforeValidator, Field

from ccc_core.errors import CccError
from ccc_core.model import DEFAULT_BUNDLE, OnnxScorer
from ccc_core.model.bundle import MULTILINGUAL, bundle_path, multilingual_bundle
from ccc_core.model.deferred import DeferredScorer
from ccc_core.model.scores import Scorer
from ccc_core.rollout.registry import Registry
from ccc_stream.cores import available_cores
from ccc_stream.settings.base import Settings

# A small model on one short post has too little work to share among more.
_MOST_USEFUL_THREADS = 4

BundlePath = Annotated[Path, BeforeValidator(bundle_path)]


class ModelSettings(Settings):
    model: BundlePath | None = Field(
        None,
        description="A bundle's folder, or default, fast, full or multilingual. Unset: default.",
    )
    multilingual_model: BundlePath | None = Field(
        None,
        description="The bundle for the languages that the other lacks, or none. Unset: "
        "multilingual if it is installed. Only `ccc serve` loads it before a post needs it.",
    )
    threads: int | None = Field(
        None,
        ge=1,
        description="The cores that score. Unset: from those on offer, 4 at most. A container's "
        "CPU quota counts.",
    )
    provider: str = Field(
        "CPUExecutionProvider", description="ONNX Runtime's provider. Only the CPU's was tried."
    )

    @property
    def scoring_cores(self) -> int:
        # One core is left to the event loop and the Kafka client.
        return self.threads or max(1, min(available_cores() - 1, _MOST_USEFUL_THREADS))

    def scorer(self, bundle: Path | None = None) -> OnnxScorer:
        bundle = bundle or self.model or DEFAULT_BUNDLE
        return OnnxScorer(bundle, threads=self.scoring_cores, provider=self.provider)

    def multilingual_scorer(self) -> Scorer | None:
        if self.multilingual_model:
            is_off = self.multilingual_model == Path("none")
            return None if is_off else self.scorer(self.multilingual_model)
        folder = None if self.model == Path(MULTILINGUAL) else multilingual_bundle()
        return self._installed_scorer(folder) if folder else None

    def _installed_scorer(self, folder: Path) -> Scorer:
        return DeferredScorer(folder, self.scorer)


class RegistrySettings(Settings):
    registry: Path | None = Field(None, description="A folder of models that workers follow.")

    def require_registry(self) -> Registry:
        if self.registry is None:
            raise CccError("name the registry's folder with CCC_REGISTRY or --registry")
        return Registry(self.registry)
