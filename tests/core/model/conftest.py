import shutil

import pytest

from ccc_core.model import DEFAULT_BUNDLE, OnnxScorer


@pytest.fixture(scope="session")
def default_scorer():
    return OnnxScorer()


@pytest.fixture
def bundle_copy(tmp_path):
    return shutil.copytree(DEFAULT_BUNDLE, tmp_path / "copy")
