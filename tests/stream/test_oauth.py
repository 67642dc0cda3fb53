"""How tokens are fetched and kept. tests/kafka/test_security.py logs in with them."""

import asyncio
from contextlib import closing
from types import SimpleNamespace

import pytest

from ccc_core.errors import CccError
from ccc_stream import oauth
from ccc_stream.settings import ClusterSettings
from tests.support.identity_provider import SECRET, IdentityProvider


@pytest.fixture
def provider():
    with closing(IdentityProvider()) as provider:
        yield provider
    oauth.shared_tokens.cache_clear()


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=1000, monotonic=lambda: clock.now)
    monkeypatch.setattr(oauth, "time", clock)
    return clock


def tokens(provider, **changes):
    options = ClusterSettings(**provider.settings | changes).client_options()
    return options["sasl_oauth_token_provider"]


def token(provider, **changes):
    return asyncio.run(tokens(provider, **changes).token())


def test_clients_share_a_token_until_half_of_its_life_is_over(provider, clock):
    first = token(provider)
    clock.now += 1799
    assert token(provider) == first
    clock.now += 2
    assert provider.issued == [first, token(provider)]


def test_a_token_outlasts_the_providers_outage_but_not_its_own_life(provider, clock):
    first, provider.reply = token(provider), (503, "down")
    clock.now += 3599
    assert token(provider) == first
    clock.now += 2
    with pytest.raises(oauth.NoToken, match="503"):
        token(provider)
    provider.reply = None
    assert token(provider) != first


def test_a_secret_that_is_replaced_in_its_file_is_used(provider, clock, tmp_path):
    (file := tmp_path / "secret").write_text(SECRET + "\n")
    held = tokens(provider, oauth_client_secret=None, oauth_client_secret_file=file)
    first = asyncio.run(held.token())
    provider.secret = "another"
    file.write_text("another")
    clock.now += 3601
    assert asyncio.run(held.token()) != first


@pytest.mark.parametrize("reply", [None, (200, {}), (200, {"access_token": "a\x01horse"})])
def test_a_refusal_is_named_and_repeats_nothing(provider, reply):
    provider.reply = reply
    cause = "200, with no access_token" if reply else "401 invalid_client"
    with pytest.raises(oauth.NoToken, match=f"it answered {cause}$"):
        token(provider, oauth_client_secret="wrong horse")


def test_extensions_go_to_the_broker(provider):
    given = tokens(provider, oauth_extensions="logicalCluster=lkc-1,identityPoolId=p=2")
    assert given.extensions() == {"logicalCluster": "lkc-1", "identityPoolId": "p=2"}


@pytest.mark.parametrize("absent", ["sasl_mechanism", "oauth_token_url", "oauth_client_secret"])
def test_half_a_login_is_refused(provider, absent):
    with pytest.raises(CccError, match="OAuth needs all of"):
        ClusterSettings.load(**provider.settings | {absent: None})
