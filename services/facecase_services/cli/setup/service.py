"""`facecase service`."""

import importlib
import logging
import threading

import click

from facecase.settings import Settings
from facecase.settings.links import PROCESSES
from facecase_services.cli.cameras import prepare_drawing, sources_argument, with_cameras
from facecase_services.cli.options import events_option, http_option, json_option, method_option, with_settings
from facecase_services.process import stop_on_signals

log = logging.getLogger(__name__)


@click.command("service")
@click.argument("name", metavar="NAME", type=click.Choice(PROCESSES))
@sources_argument
@method_option
@json_option
@events_option
@http_option
@with_settings
def service_command(settings: Settings, name: str, sources: tuple[str, ...], as_json: bool) -> None:
    """Run one process alone, under a supervisor of your own.

    NAME is capture, detect, extract, match, web or notify. They start in any order, and find each other through the
    data folder or the config file's [links]. Only capture takes SOURCEs, and only match prints events.
    """
    from facecase_services.context import Context

    if name == "capture" or sources:  # the others share its config file, but need none of its password files
        settings = with_cameras(settings, sources)
    if name == "match":
        prepare_drawing(settings)
    context = Context(settings, as_json=as_json)
    stop_on_signals(context.stopping)

    def announce() -> None:
        context.ready.wait()
        log.info("%s is ready", name)

    threading.Thread(target=announce, daemon=True).start()
    importlib.import_module(f"facecase_services.{name}").serve(context)
