"""`ccc act`."""

from ccc_stream.act.settings import ActionSettings
from ccc_stream.logs import log_as_json


async def act(settings: ActionSettings) -> None:
    """Tell the forum to hide and restore posts, as moderators judge them."""
    from ccc_stream.act.run import run_act

    log_as_json("info", without_kafka=True)
    await run_act(settings)
