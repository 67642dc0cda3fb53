"""`ccc console`."""

import logging
from importlib.util import find_spec

from ccc_core.errors import CccError
from ccc_stream.console.settings import ConsoleSettings
from ccc_stream.logs import log_as_json


def require_console_extra() -> None:
    if not find_spec("argon2"):
        raise CccError("the review console is an extra: in a clone, pip install '.[console]'")


async def console(settings: ConsoleSettings) -> None:
    """Serve the review queue to moderators, and publish their verdicts."""
    require_console_extra()
    from ccc_stream.console.run import run_console

    log_as_json("info")
    # In an outage it writes fifty lines a second. The console says it once for each attempt.
    logging.getLogger("aiokafka").setLevel(logging.CRITICAL)
    await run_console(settings)
