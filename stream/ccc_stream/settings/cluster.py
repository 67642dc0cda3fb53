"""Where Kafka is, how to log in to it, and what our topics look like."""

import re
import ssl
from datetime import timedelta
from typing import Any, Literal, Self

from pydantic import Field, FilePath, SecretStr, field_validator, model_validator

from ccc_core.errors import CccError
from ccc_core.threads.cache import Expiry
from ccc_stream.secret_files import secret
from ccc_stream.settings.base import Settings

_TOPIC_NAME = r"^[A-Za-z0-9_][A-Za-z0-9._-]{0,199}$"
_EVENT_HUBS = re.compile(r"\.servicebus\.[\w.]+:9093\b", re.IGNORECASE)
# Azure drops a connection that idles for 240 s without a word, and other clouds do so later.
IDLE_MS = 180_000
_ADDRESS = re.compile(r"(?:\[[0-9A-Fa-f:]+\]|[\w.-]+):(\d{1,5})")


class ClusterSettings(Settings):
    broker: str = Field(
        "127.0.0.1:9092", description="The cluster's address as host:port, or several with commas."
    )
    input_topic: str = Field(
        "comments",
        pattern=_TOPIC_NAME,
        description="The topic on which the forum publishes its events.",
    )
    prefix: str = Field(
        "ccc",
        pattern=_TOPIC_NAME,
        description="Begins the names of our topics, and names the consumer group. A second forum "
        "needs its own input topic as well.",
    )

    tls: bool = Field(
        False,
        description="Encrypt, and trust the system's authorities. A CA or certificate file "
        "implies it.",
    )
    tls_ca_file: FilePath | None = Field(
        None,
        description="Trust the authorities in this PEM file, not the system's. The broker's "
        "name is always checked.",
    )
    tls_cert_file: FilePath | None = Field(None, description="Our certificate, for mutual TLS.")
    tls_key_file: FilePath | None = Field(
        None, description="That certificate's key, unless it is in the same file."
    )
    tls_key_password: SecretStr | None = Field(None, description="The password of that key.")
    tls_key_password_file: FilePath | None = Field(None, description="Holds the key's password.")
    sasl_mechanism: Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512", "OAUTHBEARER"] | None = (
        Field(
            None,
            description="PLAIN, SCRAM-SHA-256, SCRAM-SHA-512 or OAUTHBEARER. Without TLS, the "
            "first sends the password as it is, and the last the token.",
        )
    )
    sasl_username: str | None = Field(None, description="The SASL user.")
    sasl_password: SecretStr | None = Field(None, description="The SASL password.")
    sasl_password_file: FilePath | None = Field(None, description="Holds the SASL password.")
    oauth_token_url: str | None = Field(
        None,
        pattern=r"^https?://[!-~]+$",
        description="For OAUTHBEARER: the identity provider's token endpoint.",
    )
    oauth_client_id: str | None = Field(None, description="Our client id there.")
    oauth_client_secret: SecretStr | None = Field(None, description="That client's secret.")
    oauth_client_secret_file: FilePath | None = Field(None, description="Holds that secret.")
    oauth_scope: str | None = Field(None, description="The scopes to ask for, parted by spaces.")
    oauth_extensions: str | None = Field(
        None,
        pattern=r"^[A-Za-z]+=[!-+\--~]+(,[A-Za-z]+=[!-+\--~]+)*$",
        description="SASL extensions for the broker, like logicalCluster=lkc-1,identityPoolId=p-2.",
    )
    oauth_ca_file: FilePath | None = Field(
        None, description="Trust the authorities in this PEM file for the token endpoint."
    )

    @field_validator("broker")
    @classmethod
    def _hosts_and_ports(cls, broker: str) -> str:
        addresses = [address.strip() for address in broker.split(",")]
        for address in addresses:
            match = _ADDRESS.fullmatch(address)
            if not match or not 0 < int(match[1]) < 2**16:
                raise ValueError("should be host:port, like 127.0.0.1:9092")
        return ",".join(addresses)

    @model_validator(mode="after")
    def _whole_credentials(self) -> Self:
        parts = (
            self.sasl_mechanism,
            self.sasl_username,
            self.sasl_password or self.sasl_password_file,
        )
        grant = (
            self.sasl_mechanism == "OAUTHBEARER",
            self.oauth_token_url,
            self.oauth_client_id,
            self.oauth_client_secret or self.oauth_client_secret_file,
        )
        if any(grant) and not all(grant):
            raise ValueError(
                "OAuth needs all of CCC_SASL_MECHANISM=OAUTHBEARER, CCC_OAUTH_TOKEN_URL, "
                "CCC_OAUTH_CLIENT_ID and CCC_OAUTH_CLIENT_SECRET"
            )
        if any(parts) and not all(parts) and not any(grant):
            raise ValueError(
                "SASL needs all of CCC_SASL_MECHANISM, CCC_SASL_USERNAME and CCC_SASL_PASSWORD"
            )
        if self.tls_key_file and not self.tls_cert_file:
            raise ValueError("CCC_TLS_KEY_FILE needs CCC_TLS_CERT_FILE")
        return self

    @property
    def is_event_hubs(self) -> bool:
        return bool(_EVENT_HUBS.search(self.broker))

    def client_options(self) -> dict[str, Any]:
        """The arguments that every aiokafka client takes."""
        context = self._tls_context()
        protocol = "SSL" if context else "PLAINTEXT"
        return {
            "bootstrap_servers": self.broker.split(","),
            "client_id": "ccc-router",
            "security_protocol": f"SASL_{protocol}" if self.sasl_mechanism else protocol,
            "ssl_context": context,
            "sasl_mechanism": self.sasl_mechanism or "PLAIN",
            "sasl_plain_username": self.sasl_username,
            "sasl_plain_password": secret(self.sasl_password, self.sasl_password_file),
            "sasl_oauth_token_provider": self._tokens(),
            "connections_max_idle_ms": IDLE_MS,
        }

    def _tokens(self) -> object:
        if not (self.oauth_token_url and self.oauth_client_id):
            return None
        from ccc_stream.oauth import Grant, shared_tokens  # It imports a Kafka client.

        grant = Grant(
            self.oauth_token_url,
            self.oauth_client_id,
            self.oauth_client_secret,
            self.oauth_client_secret_file,
            self.oauth_scope,
            self.oauth_extensions,
            self.oauth_ca_file,
        )
        return shared_tokens(grant)

    def _tls_context(self) -> ssl.SSLContext | None:
        if not (self.tls or self.tls_ca_file or self.tls_cert_file):
            return None
        try:
            context = ssl.create_default_context(cafile=self.tls_ca_file)
            if self.tls_cert_file:
                # Given None, OpenSSL would prompt for the password and hang a service.
                password = secret(self.tls_key_password, self.tls_key_password_file) or ""
                context.load_cert_chain(self.tls_cert_file, self.tls_key_file, password)
        except ssl.SSLError as error:
            raise CccError(
                f"cannot load the CCC_TLS_* files as PEM, with the password given: {error}"
            ) from None
        return context


class TopicSettings(ClusterSettings):
    create_topics: bool = Field(True, description="Create the topics that are missing.")
    partitions: int = Field(
        4,
        ge=1,
        description="Partitions of our topics, and so the most workers that can share the load. "
        "It is fixed once the topics exist.",
    )
    replication: int | None = Field(
        None, ge=1, description="Replicas of new topics. Unset: up to 3."
    )
    cache_days: float = Field(30, gt=0, le=36_500, description="How long a comment is cached.")
    marker_days: float = Field(90, gt=0, le=36_500, description="How long a delete is remembered.")
    retention_days: float = Field(
        30, gt=0, le=36_500, description="How long the routing and verdict topics keep a record."
    )
    transit_days: float = Field(
        3,
        gt=0,
        le=36_500,
        description="How long the thread-keyed, dead-letter and shadow topics keep a record.",
    )
    erase_hours: float = Field(
        24, gt=0, le=876_000, description="How long compaction may leave withdrawn text."
    )
    fetch_wait_ms: int = Field(20, ge=1, le=5000, description="How long a fetch waits for records.")

    @property
    def expiry(self) -> Expiry:
        # A marker that expired first would let a late copy of the comment back in.
        return Expiry(timedelta(self.cache_days), timedelta(max(self.cache_days, self.marker_days)))
