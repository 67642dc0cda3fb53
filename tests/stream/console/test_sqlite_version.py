import sqlite3

import pytest

from ccc_core import CccError
from ccc_stream.console.store.file import open_database


def test_an_old_sqlite_is_refused_before_any_file_is_touched(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    monkeypatch.setattr(sqlite3, "sqlite_version", "3.34.1")
    refusal = pytest.raises(CccError, match=r"needs SQLite 3\.35 or later, .* has 3\.34\.1")
    with refusal, open_database(tmp_path / "console.sqlite3"):
        pass
    assert not list(tmp_path.iterdir())
