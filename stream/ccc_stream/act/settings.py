"""What only `ccc act` needs."""

from pathlib import Path
from typing import Literal

from pydantic import Field, FilePath, HttpUrl, SecretStr, field_validator

from ccc_stream.settings import TopicSettings


class ActionSettings(TopicSettings):
    action_url: HttpUrl | None = Field(
        None, description="Where actions go: the webhook's address, or the site's."
    )
    action_format: Literal["webhook", "discourse", "mastodon", "lemmy"] = Field(
        "webhook", description="webhook, or discourse, mastodon or lemmy for that site's API."
    )
    action_secret: SecretStr | None = Field(
        None, description="The webhook's signing secret, like whsec_…, or the site's key or token."
    )
    action_secret_file: FilePath | None = Field(None, description="Holds the secret or the key.")
    action_user: str = Field(
        "system", pattern=r"^[!-~]+$", description="The staff account that acts on Discourse."
    )
    action_seconds: float = Field(
        15, gt=0, le=3600, description="How long the forum has to answer one call."
    )
    backoff_seconds: float = Field(
        0.5, gt=0, le=60, description="The first wait after a failure. It doubles up to a minute."
    )
    hold_above: float | None = Field(
        None,
        ge=0,
        le=1,
        description="Hide a flagged post at once from this chance of abuse, alone or in context, "
        "unless its author may be at risk. Unset: never.",
    )
    dry_run: bool = Field(False, description="Print the actions, and send and store nothing.")
    state_dir: Path = Field(
        Path("ccc-state"), description="The folder of its file, PREFIX.act.sqlite3."
    )
    http_host: str = Field("127.0.0.1", description="Where its metrics and health checks listen.")
    http_port: int | None = Field(None, ge=1, lt=2**16, description="That port. Unset: none.")

    @field_validator("action_url")
    @classmethod
    def _no_login(cls, url: HttpUrl | None) -> HttpUrl | None:
        if url and (url.username or url.password):
            raise ValueError("should hold no login, since addresses reach logs")
        return url
