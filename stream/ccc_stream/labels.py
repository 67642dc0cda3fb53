"""Prometheus labels that the worker and the server share."""

from ccc_core.records import Decision
from ccc_core.text.language import LANGUAGE_NAMES


def language_labels(decision: Decision) -> tuple[str, str]:
    """An event may give any code, and each would be a series for ever."""
    code = decision.language
    language = "unknown" if code is None else code if code in LANGUAGE_NAMES else "other"
    return language, str(decision.understood).lower()
