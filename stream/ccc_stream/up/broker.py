"""One broker of Apache Kafka on loopback, which is its own controller."""

import base64
import json
import os
import secrets
import shutil
import subprocess
from pathlib import Path

from ccc_core.errors import CccError
from ccc_stream.embedded import HOST, free_port
from ccc_stream.up.java import find_java, kafka_jars
from ccc_stream.up.settings import UpSettings

# Small, where Java's defaults aim at a large machine. A full heap ends it, and it is started again.
_JAVA_OPTIONS = (
    *("-Xms64m", "-Xmx384m", "-Xmn24m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"),
    *("-XX:-UsePerfData", "-XX:+ExitOnOutOfMemoryError"),
    "-Dorg.slf4j.simpleLogger.defaultLogLevel=error",
)
_PROPERTIES = {
    "node.id": 0,
    "process.roles": "broker,controller",
    "controller.listener.names": "CONTROLLER",
    # With no replica, only the disk can make an acknowledged post outlive a power cut.
    "log.flush.interval.messages": 1,
    "auto.create.topics.enable": "false",
    # The default of a week would have a machine that was off for longer decide everything again.
    "offsets.retention.minutes": 365 * 24 * 60,
    "offsets.topic.replication.factor": 1,
    "offsets.topic.num.partitions": 1,
    "transaction.state.log.replication.factor": 1,
    "transaction.state.log.min.isr": 1,
    "transaction.state.log.num.partitions": 1,
    "share.coordinator.state.topic.replication.factor": 1,
    "share.coordinator.state.topic.min.isr": 1,
    "group.initial.rebalance.delay.ms": 0,
    "metadata.max.idle.interval.ms": 0,
    "log.index.size.max.bytes": 2**20,
    "log.cleaner.dedupe.buffer.size": 2**24,
    "log.segment.bytes": 2**27,
    "log.roll.hours": 24,
    "num.io.threads": 4,
    "num.network.threads": 2,
}


def broker_command(settings: UpSettings) -> list[str]:
    """Also prepares its folder."""
    java, jars = find_java(), kafka_jars(settings.maven_url)
    command = [java, *_JAVA_OPTIONS, "-cp", os.pathsep.join(map(str, jars))]
    data, properties = settings.state_dir / "kafka", settings.state_dir / "kafka.properties"
    if not data.exists():
        # A kill must not leave a folder that is half formatted.
        shutil.rmtree(draft := data.with_suffix(".new"), ignore_errors=True)
        _configure(properties, draft, settings.kafka_port)
        cluster = base64.urlsafe_b64encode(secrets.token_bytes(16)).decode().rstrip("=")
        tool = [
            "kafka.tools.StorageTool",
            "format",
            f"--cluster-id={cluster}",
            f"--config={properties}",
        ]
        done = subprocess.run([*command, *tool], capture_output=True, text=True, check=False)
        if done.returncode:
            cause = (done.stderr or done.stdout).strip().partition("\n")[0]
            raise CccError(f"Apache Kafka cannot prepare {data}: {cause}")
        draft.rename(data)
    _configure(properties, data, settings.kafka_port)
    return [*command, "kafka.Kafka", str(properties)]


def _configure(file: Path, data: Path, port: int) -> None:
    """Written at each start, so that the folder can move."""
    if "," in str(data):
        raise CccError("Apache Kafka cannot use a folder with a comma; change CCC_STATE_DIR")
    controller = f"{HOST}:{free_port()}"
    own = {
        # Java reads this file as Latin-1, with the escapes that JSON has.
        "log.dirs": json.dumps(str(data))[1:-1],
        "listeners": f"PLAINTEXT://{HOST}:{port},CONTROLLER://{controller}",
        "controller.quorum.voters": f"0@{controller}",
    }
    file.write_text("".join(f"{key}={value}\n" for key, value in (_PROPERTIES | own).items()))
