"""`facecase models`."""

from pathlib import Path

import click
import msgspec

from facecase.errors import Refused, Unavailable
from facecase.networks import models
from facecase.settings import Settings
from facecase_services.cli.options import json_option, with_settings


@click.command("models", short_help="List, fetch, verify or add the model files.")
@click.argument("action", type=click.Choice(["list", "fetch", "verify", "add"]), default="list")
@click.argument("files", nargs=-1, type=click.Path(path_type=Path))
@json_option
@with_settings
def models_command(settings: Settings, action: str, files: tuple[Path, ...], as_json: bool) -> None:
    """List, fetch, verify or add the model files.

    \b
    list         says where each is, and whether its checksum is right
    fetch        downloads those that are missing or damaged
    verify       lists them, and exits with 3 if one is damaged or a needed one is missing
    add FILE...  copies in files that were downloaded elsewhere
    """
    if bool(files) != (action == "add"):
        raise click.UsageError("`add` takes one or more files, and the other actions take none")
    refusals = []
    for file in files:
        try:
            models.add(file, settings)
        except Refused as refusal:
            refusals.append(str(refusal))
    if action == "fetch":
        for model in models.NEEDED:
            if not models.at_hand(model, settings):
                models.fetch(model, settings)
        models.fetch_optional(settings)
    faults = []
    for model in models.MODELS:
        path = models.locate(model, settings)
        status = "missing" if path is None else "ok" if models.is_intact(model, path) else "damaged"
        needed = model in models.NEEDED
        if status == "damaged" or (status == "missing" and needed):
            faults.append(f"{model.file} is {status}")
        if as_json:
            click.echo(
                msgspec.json.encode(vars(model) | {"needed": needed, "status": status, "path": path and str(path)})
            )
        else:
            use = f"{'needed' if needed else 'optional'}, for {model.purpose}"
            click.echo(f"{status:8} {path or model.file}  ({model.licence}; {use})")
    if refusals:
        raise Refused("; ".join(refusals))
    if faults and action == "verify":
        raise Unavailable(f"{', and '.join(faults)}: run `facecase models fetch` or `facecase models add FILE`")
