"""How the forum writes its events."""

from typing import Literal

from pydantic import Field

from ccc_core.parsing import Format, native
from ccc_stream.settings.base import Settings


class InputSettings(Settings):
    format: Literal["ccc"] = Field("ccc", description="The shape of the events.")

    def reader(self) -> Format:
        return native
