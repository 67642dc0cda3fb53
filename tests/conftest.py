import os
from contextlib import closing

import pytest
from hypothesis import settings

from tests.support.brokers import embedded_broker, librdkafka_broker
from tests.support.forum import Forum

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")


@pytest.fixture
def broker():
    """CCC_TEST_BROKER is a cluster's host:port, or `librdkafka`. Unset: the embedded broker."""
    chosen = os.environ.get("CCC_TEST_BROKER")
    if chosen and chosen != "librdkafka":
        yield chosen
        return
    with (librdkafka_broker if chosen else embedded_broker)() as address:
        yield address


@pytest.fixture
def forum(broker, tmp_path):
    with closing(Forum(broker, tmp_path).create_topics()) as forum:
        yield forum
