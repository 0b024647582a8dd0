"""Reads settings from options, the environment and the config file."""

import os
import tomllib
from pathlib import Path

import msgspec

from facecase.errors import ConfigError
from facecase.settings import Settings

_FROM_ENVIRONMENT = ("data", "redis", "models", "method")


def load_settings(config: str | Path | None = None, **options: object) -> Settings:
    """`options` that are not None win over the environment, which wins over the file."""
    values = tomllib.loads(Path(config).read_text(encoding="utf-8-sig")) if config else {}
    values |= {key: value for key in _FROM_ENVIRONMENT if (value := os.environ.get(f"FACECASE_{key.upper()}"))}
    values |= {key: value for key, value in options.items() if value is not None}
    try:
        return msgspec.convert(values, Settings)
    except msgspec.ValidationError as error:
        raise ConfigError(str(error)) from None
