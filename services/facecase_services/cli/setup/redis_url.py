"""`facecase redis-url`."""

import contextlib
import logging
import signal
from pathlib import Path

import click

from facecase.errors import ConfigError
from facecase.settings import Settings
from facecase_services.cli.options import with_settings

log = logging.getLogger(__name__)


@click.command("redis-url")
@click.option("--socket", "as_path", is_flag=True, help="Print the socket's path, as `redis-cli -s` wants it.")
@click.option("--hold", is_flag=True, help="Keep the embedded server up until Ctrl-C.")
@with_settings
def redis_url_command(settings: Settings, as_path: bool, hold: bool) -> None:
    """Print the address of Redis, for other clients.

    The embedded server runs only while a facecase command does. A password is never printed.

    \b
      redis-cli -s "$(facecase redis-url --socket)" XLEN facecase:events
    """
    from facecase.store.connection import connect

    with connect(settings) as client:
        path = client.connection_pool.connection_kwargs.get("path", "")
        if as_path and not path:
            raise ConfigError("this Redis has no socket file: leave out --socket, and use `redis-cli -u`")
        click.echo(path if as_path else client.url)
        if hold:
            with contextlib.suppress(KeyboardInterrupt):
                signal.pause()
    if client.embedded and not hold and not Path(path).exists():
        log.warning("nothing listens there now: start `facecase run`, or keep the server up with --hold")
