"""Where the console listens, and whom it lets in."""

from ipaddress import IPv4Network, IPv6Network, ip_address, ip_network
from pathlib import Path
from typing import Self

from pydantic import Field, FilePath, HttpUrl, SecretStr, field_validator, model_validator

from ccc_stream.console.accounts import SHORTEST_PASSWORD, Accounts
from ccc_stream.secret_files import secret
from ccc_stream.server import is_loopback
from ccc_stream.settings import ClusterSettings, TopicSettings
from ccc_stream.settings.models import RegistrySettings
from ccc_stream.settings.routing import PolicySettings


def _networks(listed: str) -> list[IPv4Network | IPv6Network]:
    return [ip_network(each.strip()) for each in listed.split(",")]


class ConsoleFileSettings(ClusterSettings):
    state_dir: Path = Field(
        Path("ccc-state"),
        description="The folder of PREFIX.console.sqlite3 and PREFIX.accounts.sqlite3.",
    )

    @property
    def file(self) -> Path:
        return self.state_dir / f"{self.prefix}.console.sqlite3"

    @property
    def accounts_file(self) -> Path:
        return self.state_dir / f"{self.prefix}.accounts.sqlite3"


class ConsoleSettings(ConsoleFileSettings, TopicSettings, RegistrySettings, PolicySettings):
    http_host: str = Field(
        "127.0.0.1",
        description="Where the console listens. Any address but loopback needs accounts, a "
        "password or a proxy.",
    )
    http_port: int = Field(8090, ge=1, lt=2**16, description="The console's port.")
    console_url: HttpUrl | None = Field(
        None, description="The address that moderators open, like https://review.example.org."
    )
    console_password: SecretStr | None = Field(
        None,
        description="One password for everyone, of 12 characters or more. The name that each "
        "signs in with goes into verdicts.",
    )
    console_password_file: FilePath | None = Field(None, description="Holds the login's password.")
    console_user_header: str | None = Field(
        None,
        description="The header in which a proxy names the user that it has logged in, like "
        "X-Forwarded-User.",
    )
    console_proxies: str = Field(
        "127.0.0.1,::1",
        description="Addresses or networks that may send that header. All others are refused.",
    )
    audit_days: float = Field(
        365, gt=0, le=36_500, description="How long the audit keeps a verdict, hold or action."
    )

    @field_validator("console_proxies")
    @classmethod
    def _addresses(cls, listed: str) -> str:
        _networks(listed)
        return listed

    @field_validator("console_url")
    @classmethod
    def _whole_host(cls, url: HttpUrl | None) -> HttpUrl | None:
        if url and url.path != "/":
            raise ValueError("should have no path, like https://review.example.org")
        return url

    @model_validator(mode="after")
    def _closed_to_strangers(self) -> Self:
        password = self.password()
        if password is not None and len(password) < SHORTEST_PASSWORD:
            raise ValueError(f"CCC_CONSOLE_PASSWORD needs {SHORTEST_PASSWORD} characters or more")
        if password and self.console_user_header:
            raise ValueError("set CCC_CONSOLE_PASSWORD or CCC_CONSOLE_USER_HEADER, not both")
        exposed = self.exposed_hosts()
        if exposed and not (
            password or self.console_user_header or Accounts(self.accounts_file).all()
        ):
            raise ValueError(
                f"{exposed[0]} is not loopback, so the console needs `ccc accounts add`, "
                "CCC_CONSOLE_PASSWORD, or CCC_CONSOLE_USER_HEADER behind a proxy that logs users in"
            )
        return self

    def exposed_hosts(self) -> list[str]:
        return [host for host in self.hosts() if not is_loopback(host)]

    def hosts(self) -> list[str]:
        public = self.console_url and self.console_url.host
        return [self.http_host, *([public.strip("[]")] if public else [])]

    def password(self) -> str | None:
        return secret(self.console_password, self.console_password_file)

    def is_proxy(self, address: str) -> bool:
        return any(ip_address(address) in network for network in _networks(self.console_proxies))
