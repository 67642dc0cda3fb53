"""Model bundles, and the scorer that runs them with ONNX Runtime."""

from ccc_core.model.bundle import DEFAULT_BUNDLE, BundleError
from ccc_core.model.manifest import Manifest
from ccc_core.model.quantiles import MIN_CALIBRATION_REPLIES, recalibrate
from ccc_core.model.scorer import OnnxScorer

__all__ = [
    "DEFAULT_BUNDLE",
    "MIN_CALIBRATION_REPLIES",
    "BundleError",
    "Manifest",
    "OnnxScorer",
    "recalibrate",
]
