"""Opens such a file, for one process at a time."""

import fcntl
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from ccc_core.errors import CccError

Database = sqlite3.Connection

# Offsets and revisions mean something only on the cluster that they came from.
_SHARED_TABLES = """
    CREATE TABLE origin (cluster_id TEXT);
    INSERT INTO origin VALUES (NULL);
    CREATE TABLE offsets (
        topic TEXT, partition INTEGER, next INTEGER NOT NULL, PRIMARY KEY (topic, partition)
    ) WITHOUT ROWID;
"""
# The page size is the one that the console's padding is cut to.
_PRAGMAS = """
    PRAGMA page_size = 1024; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;
    PRAGMA secure_delete = ON; PRAGMA foreign_keys = ON; PRAGMA temp_store = MEMORY;
"""


@contextmanager
def open_mirror(
    path: Path,
    schema: Path,
    version: int,
    user: str,
    migrate: Callable[[Database, str], None] | None = None,
) -> Iterator[Database]:
    """`migrate` is given an older file and the schema, and leaves its transaction open."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.with_suffix(".lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise CccError(f"another {user} is using {path}") from None
        path.touch(mode=0o600)
        # The event loop waits for as long as we wait for a lock.
        with closing(sqlite3.connect(path, timeout=0.1)) as db:
            try:
                if 0 < _prepare(db, path, schema, version) < version and migrate:
                    migrate(db, schema.read_text())
                    db.execute(f"PRAGMA user_version = {version}")
                    db.commit()
                yield db
            except sqlite3.DatabaseError as error:
                raise CccError(f"cannot use {path}: {error}") from None


def scrub(db: Database) -> bool:
    """Empties the write-ahead log, which still holds erased text. False if a reader prevents it."""
    return not db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()["busy"]


def _prepare(db: Database, path: Path, schema: Path, version: int) -> int:
    """Returns the version that the file had."""
    db.row_factory = sqlite3.Row
    (found,) = db.execute("PRAGMA user_version").fetchone()
    if found > version:
        raise CccError(
            f"{path} has schema version {found} and this release reads {version}; "
            "run the release that wrote it"
        )
    db.executescript(_PRAGMAS)
    if not found:
        tables = _SHARED_TABLES + schema.read_text()
        db.executescript(f"BEGIN; {tables} PRAGMA user_version = {version}; COMMIT;")
    return int(found)
