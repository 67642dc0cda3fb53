"""A secret may be given in a variable, or in a file."""

from pathlib import Path

from pydantic import SecretStr


def secret(value: SecretStr | None, file: Path | None) -> str | None:
    """Less the last newline, which an editor adds."""
    if value is not None:
        return value.get_secret_value()
    return file.read_text(encoding="utf-8-sig").rstrip("\r\n") if file else None
