"""Makes the secrets that a setting needs and the user has not given. They are kept for good."""

import base64
import os
import secrets
from pathlib import Path

from ccc_core.storage.atomic import atomically
from ccc_stream.console.accounts import Accounts
from ccc_stream.console.settings import ConsoleFileSettings
from ccc_stream.server import is_loopback
from ccc_stream.settings.base import variable


def provide_secrets(state_dir: Path) -> dict[str, Path]:
    """Sets each one's `_FILE` variable, and gives the files by what they are."""
    is_exposed = not is_loopback(_given("http_host") or "127.0.0.1")
    has_login = (
        _given("console_user_header") or Accounts(ConsoleFileSettings.load().accounts_file).all()
    )
    needed = {
        "webhook_secret": True,
        "action_secret": _given("action_url") and _given("action_format") in ("", "webhook"),
        "api_keys": is_exposed or _given("serve_url"),
        "console_password": (is_exposed or _given("console_url")) and not has_login,
    }
    files = {}
    for name in (name for name, is_needed in needed.items() if is_needed):
        if _given(name) or _given(f"{name}_file"):
            continue
        if not (file := state_dir / "secrets" / name).exists():
            file.parent.mkdir(mode=0o700, exist_ok=True)
            with atomically(file) as draft:
                draft.touch(mode=0o600)
                draft.write_text(_new(name) + "\n")
        files[name], os.environ[variable(f"{name}_file")] = file, str(file)
    return files


def _given(name: str) -> str:
    return os.environ.get(variable(name), "")


def _new(name: str) -> str:
    if name == "action_secret":
        return f"whsec_{base64.b64encode(secrets.token_bytes(32)).decode()}"
    return secrets.token_hex(24)
