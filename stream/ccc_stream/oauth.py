"""Tokens for SASL OAUTHBEARER, by OAuth's client credentials grant (RFC 6749, section 4.4)."""

import asyncio
import logging
import re
import ssl
import threading
import time
from base64 import b64encode
from functools import cache
from http.client import HTTPException
from pathlib import Path
from typing import NamedTuple
from urllib.error import HTTPError
from urllib.parse import quote_plus
from urllib.request import Request, urlopen

from aiokafka.abc import AbstractTokenProvider
from oauthlib.oauth2 import BackendApplicationClient, MissingTokenError, OAuth2Error
from oauthlib.oauth2.rfc6749.parameters import parse_token_response
from pydantic import SecretStr

from ccc_stream.secret_files import secret

log = logging.getLogger(__name__)

_PATIENCE_SECONDS = 10
_RETRY_SECONDS = 5
_USUAL_SECONDS = 60
_REPLY_BYTES = 2**18


class NoToken(ConnectionError):
    """aiokafka takes this kind for a failed connection, and tries again. Others would kill it."""


class Grant(NamedTuple):
    url: str
    client_id: str
    secret: SecretStr | None
    secret_file: Path | None
    scope: str | None
    extensions: str | None
    ca_file: Path | None


class Tokens(AbstractTokenProvider):  # type: ignore[misc]
    """Clients on several threads and event loops share one."""

    def __init__(self, grant: Grant) -> None:
        self._grant = grant
        self._lock = threading.Lock()
        self._token = ""
        self._renew_at = self._expires_at = 0.0

    async def token(self) -> str:
        return await asyncio.to_thread(self._current)

    def extensions(self) -> dict[str, str]:
        pairs = (self._grant.extensions or "").split(",")
        return dict(pair.split("=", 1) for pair in pairs if pair)

    def _current(self) -> str:
        with self._lock:
            if (now := time.monotonic()) >= self._renew_at:
                try:
                    token, life = _fetch(self._grant)
                except NoToken as failure:
                    if time.monotonic() >= self._expires_at:
                        raise
                    log.warning("%s; the last one serves until it expires", failure)
                    self._renew_at = min(time.monotonic() + _RETRY_SECONDS, self._expires_at)
                else:
                    # A broker may close a connection when its token expires, so none starts late.
                    self._token, self._renew_at = token, now + life / 2
                    self._expires_at = now + life
            return self._token


shared_tokens = cache(Tokens)


def _fetch(grant: Grant) -> tuple[str, float]:
    """A token, and its life in seconds."""
    try:
        status, body = _post(grant)
    except (OSError, HTTPException, ValueError) as error:
        cause = getattr(error, "reason", None) or error
        raise NoToken(f"no token from CCC_OAUTH_TOKEN_URL: {cause}") from None
    answer = f"{status}, with no access_token"
    try:
        token = parse_token_response(body.decode())
        if status == 200 and re.fullmatch("[!-~]+", token["access_token"]):
            return token["access_token"], token.get("expires_in", _USUAL_SECONDS)
    except MissingTokenError:
        pass
    except OAuth2Error as refusal:
        # Only the code. A description is free text, and could repeat what was sent.
        answer = (
            f"{status} {refusal.error}" if re.fullmatch(r"\w{1,40}", str(refusal.error)) else answer
        )
    except (ValueError, TypeError):
        pass
    raise NoToken(f"no token from CCC_OAUTH_TOKEN_URL: it answered {answer}")


def _post(grant: Grant) -> tuple[int, bytes]:
    form = BackendApplicationClient(grant.client_id).prepare_request_body(scope=grant.scope)
    # The file is read each time, so that its secret can be replaced while we run.
    login = map(quote_plus, (grant.client_id, secret(grant.secret, grant.secret_file) or ""))
    request = Request(grant.url, form.encode(), {"Accept": "application/json"})
    basic = b64encode(":".join(login).encode()).decode()
    request.add_unredirected_header("Authorization", f"Basic {basic}")
    tls = ssl.create_default_context(cafile=grant.ca_file)
    try:
        reply = urlopen(request, timeout=_PATIENCE_SECONDS, context=tls)
    except HTTPError as error:
        reply = error
    with reply:
        return reply.status, reply.read(_REPLY_BYTES)
