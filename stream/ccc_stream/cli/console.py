"""`ccc console`."""

from ccc_stream.console.settings import ConsoleSettings
from ccc_stream.logs import log_as_json


async def console(settings: ConsoleSettings) -> None:
    """Serve the review queue to moderators, and publish their verdicts."""
    from ccc_stream.console.run import run_console

    log_as_json("info", without_kafka=True)
    await run_console(settings)
