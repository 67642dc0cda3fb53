"""What only `ccc serve` needs."""

from pathlib import Path
from typing import Literal, Self

from pydantic import Field, FilePath, HttpUrl, SecretStr, model_validator

from ccc_core import limits
from ccc_core.model.scores import Scorer
from ccc_stream.secret_files import secret
from ccc_stream.server import is_loopback
from ccc_stream.settings import RoutingSettings
from ccc_stream.settings.models import RegistrySettings

# Guesses are not rate-limited, so a key has to outlast them.
SHORTEST_KEY = 12


class ServeSettings(RegistrySettings, RoutingSettings):
    http_host: str = Field(
        "127.0.0.1", description="The address that it listens on. Any but loopback needs a key."
    )
    http_port: int = Field(8092, ge=1, lt=2**16, description="The port that it listens on.")
    api_keys: SecretStr | None = Field(
        None, description="The keys that clients may send, separated by commas or spaces."
    )
    api_keys_file: FilePath | None = Field(
        None, description="A file that holds those keys, one on a line."
    )
    serve_url: HttpUrl | None = Field(
        None, description="The address that clients use, if a proxy stands in front."
    )
    serve_requests: int = Field(
        128, ge=1, le=10_000, description="How many requests it holds at once. More get status 429."
    )
    serve_seconds: float = Field(
        10, gt=0, le=3600, description="The longest that a request may take, with its upload."
    )
    serve_bytes: int = Field(
        2**21, ge=1, le=limits.RECORD_BYTES, description="The largest body that it takes, in bytes."
    )
    serve_batch: int = Field(100, ge=1, le=10_000, description="The most posts in one request.")
    serve_drop_unknown_attributes: bool = Field(
        False, description="Leave out Perspective's attributes that the model lacks, with no error."
    )
    log_level: Literal["debug", "info", "warning", "error"] = Field(
        "info", description="The lowest level that is logged: debug, info, warning or error."
    )

    @model_validator(mode="after")
    def _closed_to_strangers(self) -> Self:
        keys = self.accepted_keys()
        if not keys and (self.api_keys or self.api_keys_file):
            raise ValueError("CCC_API_KEYS or its _FILE is set, but holds no key")
        hosts = [self.http_host, self.serve_url.host if self.serve_url else None]
        exposed = [host for host in hosts if host is not None and not is_loopback(host)]
        if exposed and min(map(len, keys), default=0) < SHORTEST_KEY:
            raise ValueError(
                f"{exposed[0]} is not loopback, so the server needs CCC_API_KEYS or "
                f"CCC_API_KEYS_FILE, with keys of {SHORTEST_KEY} characters or more"
            )
        return self

    def accepted_keys(self) -> list[str]:
        return (secret(self.api_keys, self.api_keys_file) or "").replace(",", " ").split()

    def _installed_scorer(self, folder: Path) -> Scorer:
        """Loading it for the first foreign post would hold up every request for a second."""
        return self.scorer(folder)
