"""`facecase doctor`."""

import click
import msgspec

from facecase.settings import Settings
from facecase_services.cli.cameras import sources_argument, with_cameras
from facecase_services.cli.options import json_option, method_option, with_settings

_COLOURS = {"ok": "green", "warning": "yellow", "failed": "red"}


@click.command("doctor")
@sources_argument
@click.option("--seconds", type=click.IntRange(1, 3600), help="How much video to look at.  [default: 10; files: 120]")
@method_option
@json_option
@with_settings
def doctor_command(settings: Settings, sources: tuple[str, ...], seconds: int | None, as_json: bool) -> None:
    """Check the models, Redis and each camera.

    Have someone walk past the cameras meanwhile: it then says whether faces there are large and sharp enough. Without
    a SOURCE, it checks the cameras of the config file and of the page. It stores nothing that it sees.

    For a camera that has had visits, it also judges their faces' size, sharpness, angle and light.
    """
    from facecase_services.doctor.checks import check_all

    code = 0
    for finding in check_all(with_cameras(settings, sources), not sources, seconds):
        if finding.status == "failed":
            code = max(code, 1 if finding.camera else 3)
        status = click.style(f"{finding.status:8}", _COLOURS[finding.status])
        subject = f"{finding.camera}: {finding.check}" if finding.camera else finding.check
        click.echo(msgspec.json.encode(finding) if as_json else f"{status} {subject}: {finding.detail}")
    click.get_current_context().exit(code)
