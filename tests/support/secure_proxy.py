"""Puts TLS and SASL in front of a broker that has neither."""

import base64
import hashlib
import hmac
import secrets
from io import BytesIO

from aiokafka.protocol import admin

from tests.support.proxy import Proxy, Request, read_frame, write_frame

API_VERSIONS, SASL_HANDSHAKE, SASL_AUTHENTICATE = 18, 17, 36
AUTHENTICATION_FAILED = 58


def plain(user, password):
    """Like `scram`, it yields replies to what it is sent, and returns the last one, or None."""
    return b"" if (yield).split(b"\0")[1:] == [user, password] else None


def scram(digest, user, password):
    """The server's side of RFC 5802."""
    first, salt = (yield).removeprefix(b"n,,"), secrets.token_bytes(16)
    claimed, nonce = (field[2:] for field in first.split(b","))
    challenge = b"r=%sserver,s=%s,i=4096" % (nonce, base64.b64encode(salt))
    final, _, proof = (yield challenge).rpartition(b",p=")

    salted = hashlib.pbkdf2_hmac(digest, password, salt, 4096)
    client_key, server_key = (
        hmac.digest(salted, k, digest) for k in (b"Client Key", b"Server Key")
    )
    transcript = b",".join([first, challenge, final])
    signature = hmac.digest(hashlib.new(digest, client_key).digest(), transcript, digest)
    expected = bytes(a ^ b for a, b in zip(client_key, signature, strict=True))
    if (claimed, base64.b64decode(proof)) != (user, expected):
        return None
    return b"v=" + base64.b64encode(hmac.digest(server_key, transcript, digest))


class SecureProxy(Proxy):
    def __init__(self, broker, tls=None, login=None):
        self._tls, self._login = tls, login
        super().__init__(broker)

    def admit(self, client, forward):
        if self._tls:
            client = self._tls.wrap_socket(client, server_side=True)
        if self._login and not self._logs_in(client, forward):
            client.close()
        return client

    def _logs_in(self, client, forward):
        exchange, result = self._login(), ()
        next(exchange)
        while result == ():
            request = Request(read_frame(client))
            if request.api == API_VERSIONS:
                reply = forward(request, request.body)
            elif request.api == SASL_HANDSHAKE:
                asked, answered = request.schemas(admin, "SaslHandShake")
                reply = answered.encode((0, asked.decode(BytesIO(request.body))))
            elif request.api == SASL_AUTHENTICATE:
                asked, answered = request.schemas(admin, "SaslAuthenticate")
                try:
                    token = exchange.send(asked.decode(BytesIO(request.body))[0])
                except StopIteration as end:
                    token = result = end.value
                code = AUTHENTICATION_FAILED if token is None else 0
                reply = answered.encode((code, "", token or b"", 0))
            else:
                return False
            write_frame(client, request.correlation + reply)
        return result is not None
