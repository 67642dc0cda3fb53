"""Who may sign in. It is a file of its own, because no topic could rebuild it."""

import hashlib
import secrets
import sqlite3
import time
import unicodedata
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, Literal, NamedTuple

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError

from ccc_core.errors import CccError

Role = Literal["moderator", "admin"]

SCHEMA_VERSION = 1
SHORTEST_PASSWORD = 12
LONGEST_NAME = 100
SESSION_SECONDS = 14 * 86_400
_SCHEMA = f"""
    CREATE TABLE IF NOT EXISTS accounts (
        key TEXT PRIMARY KEY, name TEXT NOT NULL, role TEXT NOT NULL, password_hash TEXT
    );
    -- `proof` ties a session to the password that opened it.
    CREATE TABLE IF NOT EXISTS sessions (
        token_hash TEXT PRIMARY KEY, name TEXT NOT NULL, proof TEXT NOT NULL, ends_at REAL NOT NULL
    );
    PRAGMA user_version = {SCHEMA_VERSION};
"""


class Account(NamedTuple):
    name: str
    role: Role


def key_of(name: str) -> str:
    """Names that differ only in case or width are one person's."""
    return unicodedata.normalize("NFKC", name).strip().casefold()


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


def _hashed(password: str | None) -> str | None:
    if password is not None and len(password) < SHORTEST_PASSWORD:
        raise CccError(f"a password needs {SHORTEST_PASSWORD} characters or more")
    return password and PasswordHasher().hash(password)


class Accounts:
    """Opens the file for each call, so that `ccc accounts` works beside a running console."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def all(self) -> list[Account]:
        return [Account(*row) for row in self._read("SELECT name, role FROM accounts ORDER BY key")]

    def find(self, name: str) -> Account | None:
        rows = self._read("SELECT name, role FROM accounts WHERE key = ?", key_of(name))
        return Account(*rows[0]) if rows else None

    def save(self, name: str, role: Role, password: str | None) -> None:
        """Makes a new account. With no password, only a proxy can sign its person in."""
        if (
            not (0 < len(name := name.strip()) <= LONGEST_NAME and name.isprintable())
            or ":" in name
        ):
            raise CccError(f"a name needs 1 to {LONGEST_NAME} printable characters, and no colon")
        row = key_of(name), name, role, _hashed(password)
        with self._changing() as db:
            if not db.execute("INSERT OR IGNORE INTO accounts VALUES (?, ?, ?, ?)", row).rowcount:
                raise CccError(f"there is already an account {name!r}")

    def change(self, name: str, *, role: Role | None = None, password: str | None = None) -> None:
        """What is not given stays as it is."""
        query = """UPDATE accounts SET role = coalesce(?, role),
            password_hash = coalesce(?, password_hash) WHERE key = ?"""
        values = role, _hashed(password), key_of(name)
        with self._changing() as db:
            if not db.execute(query, values).rowcount:
                raise CccError(f"there is no account {name!r}")

    def remove(self, name: str) -> None:
        with self._changing() as db:
            if not db.execute("DELETE FROM accounts WHERE key = ?", [key_of(name)]).rowcount:
                raise CccError(f"there is no account {name!r}")

    def password_hash(self, name: str) -> str | None:
        rows = self._read("SELECT password_hash FROM accounts WHERE key = ?", key_of(name))
        return rows[0][0] if rows else None

    def verify(self, name: str, password: str) -> bool:
        """Slow, and as slow for a name that has no account."""
        typed = password.encode(errors="replace")
        if not (hashed := self.password_hash(name)):
            PasswordHasher().hash(typed)
            return False
        try:
            return bool(PasswordHasher().verify(hashed, typed))
        except VerificationError:
            return False

    def open_session(self, name: str, credential: str) -> str:
        token = secrets.token_urlsafe()
        row = digest(token), name, digest(token + credential), time.time() + SESSION_SECONDS
        with self._open() as db:
            db.execute("DELETE FROM sessions WHERE ends_at < ?", [time.time()])
            db.execute("INSERT INTO sessions VALUES (?, ?, ?, ?)", row)
        return token

    def session(self, token: str) -> tuple[str, str] | None:
        """Its name and its proof."""
        query = "SELECT name, proof FROM sessions WHERE token_hash = ? AND ends_at > ?"
        return next(iter(self._read(query, digest(token), time.time())), None)

    def close_session(self, token: str) -> None:
        with self._open() as db:
            db.execute("DELETE FROM sessions WHERE token_hash = ?", [digest(token)])

    def _read(self, query: str, *values: object) -> list[Any]:
        if not self._path.exists():
            return []
        with self._open() as db:
            return db.execute(query, values).fetchall()

    @contextmanager
    def _changing(self) -> Iterator[sqlite3.Connection]:
        with self._open() as db:
            yield db
            roles = {role for (role,) in db.execute("SELECT role FROM accounts")}
            if roles == {"moderator"}:
                raise CccError("that would leave no admin; make an admin's account first")

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        if not self._path.exists():
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._path.touch(mode=0o600)
        try:
            with closing(sqlite3.connect(self._path)) as db, db:
                (version,) = db.execute("PRAGMA user_version").fetchone()
                if version > SCHEMA_VERSION:
                    raise CccError(f"{self._path} is from a later release; run that one")
                if not version:
                    db.executescript(_SCHEMA)
                yield db
        except sqlite3.DatabaseError as error:
            raise CccError(f"cannot use {self._path}: {error}") from None
