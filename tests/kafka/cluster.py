"""Apache Kafka on loopback, in KRaft mode."""

import socket
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

from tests.kafka.java import java

HOST = "127.0.0.1"
# The same at every start, as in the apache/kafka image.
CLUSTER_ID = "5L6g3nShT-eMCtK--X86sw"
CONTROLLER = 0
START_SECONDS = 240

_SMALL_AND_QUICK = {
    "offsets.topic.num.partitions": 3,
    "transaction.state.log.num.partitions": 3,
    "group.initial.rebalance.delay.ms": 0,
    "group.min.session.timeout.ms": 1000,
    "log.cleaner.dedupe.buffer.size": 2**23,
    "log.cleaner.backoff.ms": 1000,
    "log.index.size.max.bytes": 2**18,
    "log.segment.delete.delay.ms": 100,
    "broker.heartbeat.interval.ms": 500,
    "broker.session.timeout.ms": 4000,
    "num.io.threads": 4,
    "num.network.threads": 2,
}


def free_ports(count, port=0):
    """Raises if a chosen port is taken."""
    with ExitStack() as stack:
        sockets = [stack.enter_context(socket.create_server((HOST, port))) for _ in range(count)]
        return [each.getsockname()[1] for each in sockets]


class Node:
    """One Java process. It keeps its folder and its port from one start to the next."""

    def __init__(self, folder, port, properties, java_options):
        self.folder, self.port, self.process = folder, port, None
        self.data, self._java_options = folder / "data", java_options
        self.properties = folder / "server.properties"
        folder.mkdir()
        lines = (f"{key}={value}\n" for key, value in {"log.dirs": self.data, **properties}.items())
        self.properties.write_text("".join(lines))

    @property
    def log(self):
        return (self.folder / "log").read_text()

    def format(self, *flags):
        arguments = "format", "--cluster-id", CLUSTER_ID, "--config", self.properties, *flags
        command = java("broker", "kafka.tools.StorageTool", *arguments, options=self._java_options)
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)

    def start(self):
        command = java("broker", "kafka.Kafka", self.properties, options=self._java_options)
        with (self.folder / "log").open("ab") as log:
            self.process = subprocess.Popen(command, stdout=log, stderr=log)
        return self

    def ready(self):
        """A broker listens only once it has caught up with the controller."""
        deadline = time.monotonic() + START_SECONDS
        while True:
            with socket.socket() as probe:
                if probe.connect_ex((HOST, self.port)) == 0:
                    return self
            if self.process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"Kafka did not start:\n{self.log[-4000:]}")
            time.sleep(0.1)

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.wait()

    def stop(self):
        """Hands its partitions over first, as in a rolling restart."""
        self.process.terminate()
        self.process.wait(START_SECONDS)


class Cluster:
    """A single broker is its own controller. Several share one, which is a process apart."""

    def __init__(self, folder, ports, properties, java_options):
        self.address = ",".join(f"{HOST}:{port}" for port in ports)
        (controller_port,), copies = free_ports(1), min(3, len(ports))
        controller = f"CONTROLLER://{HOST}:{controller_port}"
        shared = _SMALL_AND_QUICK | {
            "controller.listener.names": "CONTROLLER",
            "controller.quorum.voters": f"{CONTROLLER}@{HOST}:{controller_port}",
            "offsets.topic.replication.factor": copies,
            "transaction.state.log.replication.factor": copies,
            "transaction.state.log.min.isr": min(2, copies),
        }

        def node(number, port, roles, *listeners):
            own = {"node.id": number, "process.roles": roles, "listeners": ",".join(listeners)}
            chosen = {key: str(value).format_map(own) for key, value in properties.items()}
            return Node(folder / str(number), port, shared | own | chosen, java_options)

        plain = [f"PLAINTEXT://{HOST}:{port}" for port in ports]
        if len(ports) == 1:
            self.brokers = {0: node(0, ports[0], "broker,controller", plain[0], controller)}
            self.nodes = [self.brokers[0]]
        else:
            self.brokers = {n: node(n, p, "broker", plain[n - 1]) for n, p in enumerate(ports, 1)}
            apart = node(CONTROLLER, controller_port, "controller", controller)
            self.nodes = [apart, *self.brokers.values()]


@contextmanager
def kafka_cluster(brokers=1, properties=None, *, port=0, format_flags=(), java_options=()):
    """With empty storage. In a property's value, `{listeners}` stands for the usual listeners."""
    with tempfile.TemporaryDirectory(prefix="kafka-") as folder, ExitStack() as stack:
        ports = free_ports(brokers, port)
        cluster = Cluster(Path(folder), ports, properties or {}, java_options)
        for node in cluster.nodes:
            node.format(*format_flags)
        for node in cluster.nodes:
            stack.callback(node.kill)
            node.start()
        for node in cluster.nodes:
            node.ready()
        yield cluster
