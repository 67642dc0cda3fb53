"""What only a worker needs."""

from pathlib import Path
from typing import Literal, Self

from pydantic import Field, model_validator

from ccc_core.events.times import Time
from ccc_stream.settings.cluster import TopicSettings
from ccc_stream.settings.models import RegistrySettings
from ccc_stream.settings.routing import RoutingSettings


class WorkerSettings(RegistrySettings, RoutingSettings, TopicSettings):
    state_dir: Path = Field(Path("ccc-state"), description="Holds the cache.")
    start: Time | None = Field(None, description="Records published earlier only fill the cache.")
    http_host: str = Field("127.0.0.1", description="Where metrics and health checks listen.")
    http_port: int | None = Field(None, ge=1, lt=2**16, description="Their port. Unset: none.")
    session_seconds: float = Field(
        8,
        ge=1,
        le=300,
        description="Silence after which a worker loses its partitions. On Event Hubs: 30.",
    )
    fence: Literal["auto", "on", "off"] = Field(
        "auto",
        description="Whether to write in transactions, which shut out a worker that wakes from a "
        "freeze. With auto it does where it can, and with on it refuses to run otherwise.",
    )
    stuck_seconds: float = Field(
        120, gt=0, description="Time without progress after which a worker is unhealthy."
    )
    log_level: Literal["debug", "info", "warning", "error"] = Field(
        "info", description="debug, info, warning or error."
    )

    @model_validator(mode="after")
    def _session_that_event_hubs_asks_for(self) -> Self:
        if self.is_event_hubs and "session_seconds" not in self.model_fields_set:
            self.session_seconds = 30
        return self
