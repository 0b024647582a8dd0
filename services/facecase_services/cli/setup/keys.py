"""`facecase keys`."""

from pathlib import Path

import click

from facecase.errors import ConfigError
from facecase.settings import Settings
from facecase_services.cli.options import with_settings


@click.command("keys")
@click.argument("path", type=click.Path(dir_okay=False, path_type=Path))
@with_settings
def keys_command(settings: Settings, path: Path) -> None:
    """Make a key pair for ZeroMQ links between machines.

    Writes PATH.key_secret, which stays on this machine as links.key, and PATH.key, which goes into the links.allowed
    folder of every machine that this one connects to.
    """
    from zmq.auth.certs import create_certificates

    if Path(f"{path}.key_secret").exists():
        raise ConfigError(f"{path}.key_secret exists already: choose another name, or delete it first")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        public, secret = create_certificates(path.parent, path.name)
    except OSError as error:
        raise ConfigError(f"cannot write {path}.key: {error.strerror}") from None
    click.echo(f"secret: {secret}\npublic: {public}")
