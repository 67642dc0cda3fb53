from contextlib import closing

import pytest

from tests.stream.act.rig import Rig
from tests.stream.console.conftest import runner, visit
from tests.support.sites import WebhookSite, serving

__all__ = ["runner", "visit"]


@pytest.fixture
def rig(tmp_path):
    with closing(Rig(tmp_path)) as rig:
        yield rig


@pytest.fixture
def site():
    with serving(WebhookSite()) as site:
        yield site
