"""What only `ccc ingest` needs."""

from pydantic import Field, FilePath, SecretStr

from ccc_core import limits
from ccc_core.errors import CccError
from ccc_stream.secret_files import secret
from ccc_stream.settings import InputSettings, TopicSettings


class IngestSettings(InputSettings, TopicSettings):
    http_host: str = Field("127.0.0.1", description="Where webhooks are taken.")
    http_port: int = Field(8091, ge=1, lt=2**16, description="Their port.")
    webhook_secret: SecretStr | None = Field(None, description="The secret that signs webhooks.")
    webhook_secret_file: FilePath | None = Field(None, description="Holds the signing secret.")
    webhook_bytes: int = Field(
        2**20, ge=1, le=limits.RECORD_BYTES, description="The largest body that is taken."
    )

    def signing_secret(self) -> bytes:
        if value := secret(self.webhook_secret, self.webhook_secret_file):
            return value.encode()
        raise CccError(
            "set CCC_WEBHOOK_SECRET or CCC_WEBHOOK_SECRET_FILE to the forum's signing secret"
        )
