"""`ccc worker`, `ccc broker` and `ccc topics`."""

import logging
import os
from typing import Annotated

import typer
import uvloop

from ccc_core.errors import CccError
from ccc_stream.embedded import HOST, broker_command, free_port
from ccc_stream.kafka.topics import required_topics
from ccc_stream.logs import log_as_json
from ccc_stream.settings import TopicSettings, WorkerSettings

log = logging.getLogger(__name__)


def worker(settings: WorkerSettings) -> None:
    """Run a Faust worker. More of them share the partitions."""
    from ccc_stream.worker.run import run_worker

    log_as_json(settings.log_level)
    try:
        uvloop.run(run_worker(settings))
    except (CccError, OSError):
        raise
    except Exception:
        log.exception("the worker failed")
        raise typer.Exit(1) from None


def broker(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks one.")] = 9092,
) -> None:
    """Run the embedded broker on loopback. It keeps nothing once it stops."""
    port = free_port(port)
    command = broker_command(port)
    print(f"Starting the embedded broker: CCC_BROKER={HOST}:{port}", flush=True)
    os.execve(command[0], command, {})


async def topics(
    settings: TopicSettings,
    create: Annotated[bool, typer.Option("--create", help="Create and check them now.")] = False,
) -> None:
    """Print the commands that create our topics, for a cluster where workers may not."""
    from ccc_stream.kafka.provision import provision

    if create:
        await provision(settings.model_copy(update={"create_topics": True}))
    for topic in required_topics(settings):
        print(f"{topic.name} is ready" if create else topic.create_command(settings))
