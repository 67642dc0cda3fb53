import pytest

from ccc_core.model import OnnxScorer


@pytest.fixture(scope="session")
def default_scorer():
    return OnnxScorer()
