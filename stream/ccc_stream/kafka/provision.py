"""Creates the topics that are missing, and checks those that exist."""

import asyncio
import logging
from collections.abc import Sequence
from typing import Any

from aiokafka import errors
from aiokafka.admin import AIOKafkaAdminClient, NewTopic
from aiokafka.admin.config_resource import ConfigResource, ConfigResourceType

from ccc_core.errors import CccError
from ccc_stream.kafka import clients
from ccc_stream.kafka.topics import Topic, milliseconds, required_topics
from ccc_stream.settings import TopicSettings

log = logging.getLogger(__name__)

_BY_HAND = "`ccc topics` prints the commands that create it"


async def provision(settings: TopicSettings, topics: Sequence[Topic] | None = None) -> str:
    """Returns the cluster's id."""
    topics = topics or required_topics(settings)
    async with clients.admin(settings) as admin:
        cluster = await admin.describe_cluster()
        existing = set(await admin.list_topics())
        if missing := [topic for topic in topics if topic.name not in existing]:
            if not settings.create_topics:
                raise CccError(f"topic {missing[0].name} does not exist; {_BY_HAND}")
            await _create(admin, missing, settings.replication, cluster)
        counts = await _partition_counts(admin, topics)
        configs = await _configs(admin, topics)
    for topic in topics:
        _check_partitions(topic, counts[topic.name])
        _check_policy(topic, configs.get(topic.name, {}))
    _check_markers_outlive_input(settings, configs.get(settings.input_topic, {}))
    return str(cluster.get("cluster_id"))


async def _create(
    admin: AIOKafkaAdminClient,
    topics: list[Topic],
    replication: int | None,
    cluster: dict[str, Any],
) -> None:
    brokers = [broker["node_id"] for broker in cluster["brokers"]]
    if cluster["controller_id"] not in brokers:
        return  # librdkafka's cluster has no controller. It makes a topic when asked about it.
    replication = replication or min(3, len(brokers))
    response = await admin.create_topics(
        [NewTopic(t.name, t.partitions, replication, topic_configs=t.config) for t in topics]
    )
    for name, code, *message in response.topic_errors:
        error = errors.for_code(code)
        if error in (errors.TopicAuthorizationFailedError, errors.ClusterAuthorizationFailedError):
            raise CccError(f"the cluster's ACLs forbid creating topic {name}; {_BY_HAND}")
        if error not in (errors.NoError, errors.TopicAlreadyExistsError):
            raise CccError(f"cannot create topic {name}: {error(*filter(None, message))}")


async def _partition_counts(admin: AIOKafkaAdminClient, topics: Sequence[Topic]) -> dict[str, int]:
    # A new topic takes a moment to reach every broker's metadata.
    for _ in range(10 * clients.CONNECT_SECONDS):
        described = await admin.describe_topics([topic.name for topic in topics])
        pending = [topic for topic in described if topic["error_code"]]
        if not pending:
            return {topic["topic"]: len(topic["partitions"]) for topic in described}
        await asyncio.sleep(0.1)
    error = errors.for_code(pending[0]["error_code"])
    raise CccError(f"cannot use topic {pending[0]['topic']}: {error.__name__}")


async def _configs(
    admin: AIOKafkaAdminClient, topics: Sequence[Topic]
) -> dict[str, dict[str, str]]:
    """A topic whose settings the cluster does not tell is left unchecked."""
    resources = [ConfigResource(ConfigResourceType.TOPIC, topic.name) for topic in topics]
    try:
        (response,) = await admin.describe_configs(resources)
    except errors.IncompatibleBrokerVersion:
        return {}
    return {
        name: {key: value for key, value, *_ in entries if value is not None}
        for _code, _message, _type, name, entries in response.resources
    }


def _check_partitions(topic: Topic, count: int) -> None:
    if topic.holds_state and count != topic.partitions:
        raise CccError(
            f"topic {topic.name} has {count} partitions and CCC_PARTITIONS is {topic.partitions}; "
            f"a change would part replies from their parents, so set CCC_PARTITIONS={count}, "
            "or start afresh under a new CCC_PREFIX"
        )


def _check_policy(topic: Topic, config: dict[str, str]) -> None:
    wanted, actual = topic.config.get("cleanup.policy"), config.get("cleanup.policy")
    if wanted is None or actual is None or ("compact" in wanted) == ("compact" in actual):
        return
    problem = f"topic {topic.name} has cleanup.policy={actual} and needs {wanted}"
    if topic.holds_state or "compact" in actual:
        raise CccError(f"{problem}; as it is, it would lose records")
    log.warning("%s; until then a delete does not erase its text there", problem)


def _check_markers_outlive_input(settings: TopicSettings, config: dict[str, str]) -> None:
    if not 0 <= int(config.get("retention.ms", 0)) < milliseconds(settings.expiry.markers):
        log.warning(
            "topic %s keeps records for longer than CCC_MARKER_DAYS, so a late replay could "
            "bring back a deleted comment",
            settings.input_topic,
        )
