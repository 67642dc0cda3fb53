"""One JSON object a line on standard error. No post's text and no secret is ever logged."""

import logging
import time
import traceback
from datetime import UTC, datetime

import orjson

from ccc_core.errors import CccError

_OUR_PACKAGES = ("ccc_core", "ccc_stream")
_QUIET_SECONDS = 10


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage().encode(errors="replace").decode(),
        }
        if record.exc_info and record.exc_info[0]:
            kind, _, frames = record.exc_info
            entry |= {"error": kind.__name__, "traceback": "".join(traceback.format_tb(frames))}
        return orjson.dumps(entry).decode()


class NoRepeats:
    """Lets a library make the same complaint once in a while, however often it is provoked."""

    def __init__(self) -> None:
        self._said: set[object] = set()
        self._forget_at = 0.0

    def filter(self, record: logging.LogRecord) -> bool:
        if record.name.startswith(_OUR_PACKAGES):
            return True
        if time.monotonic() >= self._forget_at:
            self._said, self._forget_at = set(), time.monotonic() + _QUIET_SECONDS
        complaint = record.name, str(record.msg), record.exc_info and record.exc_info[0]
        is_new = complaint not in self._said
        self._said.add(complaint)
        return is_new


def _is_no_explained_crash(record: logging.LogRecord) -> bool:
    """Faust logs each crash with a traceback. The command's last line already explains these."""
    crash = record.exc_info and record.exc_info[1]
    return not (isinstance(crash, CccError) and record.name.startswith("faust"))


def log_as_json(level: str, *, without_kafka: bool = False) -> None:
    """In an outage Kafka's client writes fifty lines a second, where a follower writes one."""
    if without_kafka:
        logging.getLogger("aiokafka").setLevel(logging.CRITICAL)
    handler = logging.StreamHandler()
    handler.setFormatter(JsonFormatter())
    handler.addFilter(_is_no_explained_crash)
    handler.addFilter(NoRepeats())
    # Libraries stay at this level: below it they print whole records.
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.captureWarnings(True)
    for package in _OUR_PACKAGES:
        logging.getLogger(package).setLevel(level.upper())
