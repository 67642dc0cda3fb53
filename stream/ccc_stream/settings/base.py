"""What all groups of settings share."""

from typing import Any, Self

from pydantic import ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from ccc_core.errors import CccError, explain


def variable(name: str) -> str:
    return f"CCC_{name.upper()}"


def flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="CCC_", env_ignore_empty=True, hide_input_in_errors=True
    )

    @classmethod
    def load(cls, **flags: Any) -> Self:
        try:
            return cls(**flags)
        except ValidationError as error:
            cause = explain(error, lambda name: f"{variable(name)} ({flag(name)})")
            raise CccError(f"wrong setting: {cause}") from None
