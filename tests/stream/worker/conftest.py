import os
from contextlib import closing

import pytest

from tests.support.proxy import Proxy


@pytest.fixture
def proxy(broker):
    if os.environ.get("CCC_TEST_BROKER", "librdkafka") != "librdkafka":
        pytest.skip("the fault proxy stands in front of one broker, not of a cluster")
    with closing(Proxy(broker)) as proxy:
        yield proxy
