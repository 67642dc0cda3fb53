"""Who may ask."""

import hashlib
import hmac
from collections.abc import Iterable, Mapping

from ccc_stream.serve.errors import KeyRefused, error_info


class Keys:
    """With no keys, everyone may. The settings allow that only on loopback."""

    def __init__(self, keys: Iterable[str]) -> None:
        self._digests = [_digest(key) for key in keys]

    def accepts(self, key: str | None) -> bool:
        # Digests are of one length, and all are compared, so the time taken tells nothing.
        given = _digest(key or "")
        return not self._digests or sum(hmac.compare_digest(given, d) for d in self._digests) > 0

    def check(self, *keys: str | None) -> None:
        """Raises unless one of them is accepted."""
        if any(map(self.accepts, keys)):
            return
        if not any(keys):
            places = "?key=, X-Goog-Api-Key or Authorization: Bearer"
            raise KeyRefused(403, f"This server needs an API key, as {places}.")
        raise KeyRefused(400, "API key not valid for this server.", error_info("API_KEY_INVALID"))


def key_of(query: Mapping[str, str], headers: Mapping[str, str]) -> str | None:
    scheme, _, token = headers.get("Authorization", "").partition(" ")
    bearer = token if scheme.lower() == "bearer" else None
    return query.get("key") or headers.get("X-Goog-Api-Key") or bearer


def _digest(key: str) -> bytes:
    return hashlib.sha256(key.encode(errors="replace")).digest()
