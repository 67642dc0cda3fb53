"""`ccc serve`."""

from ccc_stream.logs import log_as_json
from ccc_stream.serve.settings import ServeSettings


def serve(settings: ServeSettings) -> None:
    """Check posts over HTTP before they are published, also as Perspective or OpenAI would."""
    import uvloop

    from ccc_stream.serve.run import run_server

    log_as_json(settings.log_level)
    uvloop.run(run_server(settings))
