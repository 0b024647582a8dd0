"""The `facecase` command. Each module here imports the heavy libraries inside its commands, so that help is quick."""

import importlib
from typing import Any

import click

from facecase.errors import FacecaseError
from facecase_services.process import hide_passwords, prepare_process

_COMMANDS = {
    "demo": "watching.demo",
    "enroll": "cases.enroll",
    "roster": "cases.roster",
    "identify": "cases.identify",
    "run": "watching.run",
    "events": "watching.events",
    "alerts": "watching.alerts",
    "rules": "watching.alerts",
    "visits": "watching.looking_back",
    "scan": "watching.scan",
    "search": "watching.looking_back",
    "people": "cases.people",
    "review": "cases.review",
    "forget": "cases.forget",
    "disclose": "cases.forget",
    "export": "cases.archive",
    "import": "cases.archive",
    "audit": "cases.audit",
    "evaluate": "setup.evaluate",
    "discover": "watching.discover",
    "doctor": "watching.doctor",
    "models": "setup.models",
    "calibrate": "setup.calibrate",
    "token": "setup.token",
    "keys": "setup.keys",
    "events-url": "setup.events_url",
    "redis-url": "setup.redis_url",
    "service": "setup.service",
}
"""Each command's module, in the order of the help. The module calls it NAME_command."""


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        module = importlib.import_module(f"{__name__}.{_COMMANDS[cmd_name]}")
        return getattr(module, f"{cmd_name.replace('-', '_')}_command")

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except FacecaseError as error:
            click.echo(f"facecase: {error}", err=True)
            ctx.exit(error.exit_code)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="facecase")
def main() -> None:
    """Says who is in front of your cameras, from one photo a person, even behind a mask.

    Start with `facecase demo`. Then `facecase enroll PHOTOS` and `facecase run rtsp://CAMERA/PATH`.
    """
    hide_passwords()
    prepare_process()
