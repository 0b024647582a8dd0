"""The options that commands share."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any, get_args

import click

from facecase.errors import ConfigError
from facecase.names import printable
from facecase.settings import MethodName
from facecase.settings.loading import load_settings

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON Lines and nothing else.")
method_option = click.option(
    "--method",
    type=click.Choice(get_args(MethodName)),
    help="How faces are compared.  [env: FACECASE_METHOD; default: cells]",
)
events_option = click.option(
    "--events", metavar="ENDPOINT", help="Where ZeroMQ publishes events.  [default: a socket in the data folder]"
)
http_option = click.option(
    "--http", metavar="HOST:PORT|off", help="Where the page, API and metrics are served.  [default: 127.0.0.1:8570]"
)

_SETTING_OPTIONS = ("data", "redis", "method", "events", "http")


def with_settings(command: Callable[..., None]) -> Callable[..., None]:
    """Adds --data, --redis and --config, and passes `settings` in place of all options that name a setting."""

    @click.option("--data", metavar="DIR", help="The data folder.  [env: FACECASE_DATA]")
    @click.option("--redis", metavar="URL", help="Your own Redis, in place of the embedded one.  [env: FACECASE_REDIS]")
    @click.option("--config", metavar="FILE", help="A TOML file.  [env: FACECASE_CONFIG]")
    @functools.wraps(command)
    def wrapper(config: str | None, **options: Any) -> None:
        given = {name: options.pop(name, None) for name in _SETTING_OPTIONS}
        command(settings=load_settings(config, **given), **options)

    return wrapper


def make_folder(folder: Path, option: str) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise ConfigError(printable(f"{option}: cannot make the folder {folder}: {error.strerror}")) from None
