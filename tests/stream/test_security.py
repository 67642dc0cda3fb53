import asyncio
import ssl
import subprocess
from contextlib import closing
from functools import partial

import pytest

from ccc_core.errors import CccError
from ccc_stream.kafka.provision import provision
from ccc_stream.settings import TopicSettings
from tests.support.brokers import embedded_broker
from tests.support.events import comment
from tests.support.secure_proxy import SecureProxy, plain, scram

PASSWORD = "correct horse"
LOGINS = {
    "PLAIN": partial(plain, b"ccc", PASSWORD.encode()),
    "SCRAM-SHA-256": partial(scram, "sha256", b"ccc", PASSWORD.encode()),
    "SCRAM-SHA-512": partial(scram, "sha512", b"ccc", PASSWORD.encode()),
}


@pytest.fixture
def broker():
    with embedded_broker() as address:
        yield address


@pytest.fixture
def certificate(tmp_path):
    """Self-signed, so that it serves as the authority, the server and the client."""
    cert, key = tmp_path / "cert.pem", tmp_path / "key.pem"
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=test"
    files = ["-out", cert, "-keyout", key, "-passout", f"pass:{PASSWORD}"]
    address = ["-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run([*request.split(), *files, *address], check=True, capture_output=True)
    return cert, key


def server_tls(certificate, *, mutual):
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=certificate[0])
    context.load_cert_chain(*certificate, PASSWORD)
    context.verify_mode = ssl.CERT_REQUIRED if mutual else ssl.CERT_NONE
    return context


def connect(proxy, **settings):
    return asyncio.run(provision(TopicSettings(broker=proxy.address, **settings)))


def test_a_worker_routes_over_mutual_tls_and_scram_and_logs_no_secret(forum, broker, certificate):
    (password_file := forum.folder / "password").write_text(PASSWORD + "\r\n")
    tls = server_tls(certificate, mutual=True)
    with closing(SecureProxy(broker, tls, LOGINS["SCRAM-SHA-512"])) as proxy:
        forum.publish([comment("a")])
        worker = forum.worker(
            broker=proxy.address,
            log_level="debug",
            tls_ca_file=certificate[0],
            tls_cert_file=certificate[0],
            tls_key_file=certificate[1],
            tls_key_password=PASSWORD,
            sasl_mechanism="SCRAM-SHA-512",
            sasl_username="ccc",
            sasl_password_file=password_file,
        )
        forum.settle()
    assert set(forum.standing()) == {"a"}
    assert PASSWORD not in worker.log


@pytest.mark.parametrize("mechanism", LOGINS)
def test_sasl_takes_only_the_right_password(broker, mechanism):
    login = {"sasl_mechanism": mechanism, "sasl_username": "ccc"}
    with closing(SecureProxy(broker, login=LOGINS[mechanism])) as proxy:
        assert connect(proxy, **login, sasl_password=PASSWORD)
        with pytest.raises(CccError, match="SASL") as refusal:
            connect(proxy, **login, sasl_password="wrong horse")
    assert "horse" not in str(refusal.value)


def test_tls_checks_the_broker(broker, certificate):
    with closing(SecureProxy(broker, server_tls(certificate, mutual=False))) as proxy:
        assert connect(proxy, tls_ca_file=certificate[0])
        with pytest.raises(CccError, match="TLS"):
            connect(proxy, tls=True)


def test_a_locked_key_is_an_error_and_no_prompt(certificate):
    settings = TopicSettings(tls_cert_file=certificate[0], tls_key_file=certificate[1])
    with pytest.raises(CccError, match="password"):
        settings.client_options()
