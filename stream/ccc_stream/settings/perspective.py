"""Whether Perspective is asked, and how."""

from typing import Literal, Self

from pydantic import Field, FilePath, SecretStr, model_validator

from ccc_core.perspective import GOOGLE_URL, Client, Perspective
from ccc_stream.secret_files import secret
from ccc_stream.settings.base import Settings


class PerspectiveSettings(Settings):
    perspective: Literal["off", "record", "decide"] = Field(
        "off",
        description="Send posts to Perspective: off, record its scores, or let them decide "
        "post review.",
    )
    perspective_key: SecretStr | None = Field(None, description="Its API key.")
    perspective_key_file: FilePath | None = Field(None, description="Holds its API key.")
    perspective_url: str = Field(
        GOOGLE_URL,
        pattern=r"^https?://[!-~]+$",
        description="The whole URL of comments:analyze, on ccc serve or another service.",
    )
    perspective_language: str | None = Field(
        None, pattern=r"^[a-z]{2,3}(-[A-Za-z]+)?$", description="Like en. Unset: it detects one."
    )
    perspective_per_minute: int = Field(
        60, ge=1, le=10**6, description="This worker's share of the quota of requests."
    )
    perspective_seconds: float = Field(
        1, gt=0, le=30, description="The longest that a batch of posts waits for it."
    )

    @model_validator(mode="after")
    def _google_needs_a_key(self) -> Self:
        has_key = self.perspective_key or self.perspective_key_file
        if self.perspective != "off" and self.perspective_url == GOOGLE_URL and not has_key:
            raise ValueError("CCC_PERSPECTIVE needs CCC_PERSPECTIVE_KEY or its _FILE")
        return self

    def second_opinion(self) -> Perspective | None:
        if self.perspective == "off":
            return None
        key = secret(self.perspective_key, self.perspective_key_file)
        client = Client(
            key, self.perspective_url, self.perspective_language, self.perspective_seconds
        )
        return Perspective(client, self.perspective_per_minute)
