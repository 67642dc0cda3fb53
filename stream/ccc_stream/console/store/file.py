"""Opens the console's file."""

import sqlite3
from contextlib import AbstractContextManager
from pathlib import Path

from ccc_core.errors import CccError
from ccc_stream.console.store.database import Database
from ccc_stream.console.store.migrations import migrate
from ccc_stream.mirror.database import open_mirror

SCHEMA_VERSION = 4
_OLDEST_SQLITE = 3, 35  # For RETURNING, and ON CONFLICT with no target.


def open_database(path: Path) -> AbstractContextManager[Database]:
    if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
        needed = ".".join(map(str, _OLDEST_SQLITE))
        raise CccError(
            f"the console needs SQLite {needed} or later, and this Python has "
            f"{sqlite3.sqlite_version}; use a newer build of Python, or the Docker image"
        )
    schema = Path(__file__).with_name("schema.sql")
    return open_mirror(path, schema, SCHEMA_VERSION, "console", migrate)
