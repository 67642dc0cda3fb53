"""`ccc ingest`."""

import uvloop

from ccc_stream.ingest.settings import IngestSettings
from ccc_stream.logs import log_as_json


def ingest(settings: IngestSettings) -> None:
    """Take signed webhooks, from Discourse, Mastodon or any other source, into the input topic."""
    from ccc_stream.ingest.server import serve

    log_as_json("info")
    # With no file descriptor left, asyncio's own loop spins and logs. This one turns callers away.
    uvloop.run(serve(settings))
