"""Opens the file, and keeps what was erased out of it."""

import fcntl
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import timedelta
from pathlib import Path

from ccc_core.errors import CccError

Database = sqlite3.Connection

SCHEMA_VERSION = 1
_SCHEMA = Path(__file__).with_name("schema.sql")
# The page size is the one that the schema's padding is cut to.
_PRAGMAS = """
    PRAGMA page_size = 1024; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;
    PRAGMA secure_delete = ON; PRAGMA foreign_keys = ON; PRAGMA temp_store = MEMORY;
"""


@contextmanager
def open_database(path: Path) -> Iterator[Database]:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.with_suffix(".lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise CccError(f"another console is using {path}") from None
        path.touch(mode=0o600)
        # Pages wait for as long as we wait for a lock.
        with closing(sqlite3.connect(path, timeout=0.1)) as db:
            try:
                _prepare(db, path)
                yield db
            except sqlite3.DatabaseError as error:
                raise CccError(f"cannot use {path}: {error}") from None


def _prepare(db: Database, path: Path) -> None:
    db.row_factory = sqlite3.Row
    (version,) = db.execute("PRAGMA user_version").fetchone()
    if version > SCHEMA_VERSION:
        raise CccError(
            f"{path} has schema version {version} and this release reads {SCHEMA_VERSION}; "
            "run the release that wrote it"
        )
    db.executescript(_PRAGMAS)
    if not version:
        db.executescript(
            f"BEGIN; {_SCHEMA.read_text()} PRAGMA user_version = {SCHEMA_VERSION}; COMMIT;"
        )


def scrub(db: Database) -> bool:
    """Empties the write-ahead log, which still holds erased text. False if a reader prevents it."""
    return not db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()["busy"]


def sweep(db: Database, retention: timedelta, markers: timedelta) -> None:
    """Forgets what is old, but never a flagged post that waits, nor a two-step rating."""
    old = time.time() - retention.total_seconds()
    db.execute("DELETE FROM handouts WHERE handed_at < ?", [old])
    db.execute(
        """DELETE FROM items WHERE decided_at < ? AND (NOT waiting OR route = 'allow')
        AND NOT EXISTS (
            SELECT 1 FROM verdicts WHERE decision_id = items.decision_id
            AND json_extract(record, '$.verdict_alone') IS NOT NULL
        )""",
        [old],
    )
    db.execute(
        """DELETE FROM standing WHERE heard_at < ?
        AND NOT EXISTS (SELECT 1 FROM items WHERE comment_id = standing.comment_id)""",
        [time.time() - max(retention, markers).total_seconds()],
    )
