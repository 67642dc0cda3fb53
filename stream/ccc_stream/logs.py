"""One JSON object a line on standard error. No post's text and no secret is ever logged."""

import logging
import traceback
from datetime import UTC, datetime

import orjson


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


def log_as_json(level: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(JsonFormatter())
    # Libraries stay at this level: below it they print whole records.
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.captureWarnings(True)
    for package in ("ccc_core", "ccc_stream"):
        logging.getLogger(package).setLevel(level.upper())
