"""`facecase calibrate`."""

from pathlib import Path

import click

from facecase.errors import Unavailable
from facecase.settings import Settings
from facecase_services.cli.options import with_settings


@click.command("calibrate", short_help="Prepare your own ONNX model for the cells method.")
@click.argument("photos", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--out", type=click.Path(dir_okay=False, path_type=Path), required=True, help="The file to write.")
@click.option("--bytes", "bytes_in", is_flag=True, help="The model takes colours from 0 to 255, not from -1 to 1.")
@with_settings
def calibrate_command(settings: Settings, photos: Path, out: Path, bytes_in: bool) -> None:
    """Measure how alike strangers look to the model that `[cells] model` names in the config file.

    PHOTOS is laid out as for `enroll`, and holds clear, bare faces of at least 300 people. The file that is written
    holds nothing about any one of them. Name it as `[cells] calibration`.
    """
    from facecase.methods.cells.calibrating import calibrate, labelled_faces
    from facecase.vision.detector import load_detector

    if not out.parent.is_dir():
        raise click.BadParameter(f"there is no folder {out.parent}", param_hint="--out")
    detector = load_detector(settings)
    calibration = calibrate(settings, bytes_in, lambda: labelled_faces(photos, detector), detector)
    try:
        calibration.save(out)
    except OSError as error:
        raise Unavailable(f"cannot write {out}: {error.strerror}") from None
    click.echo(f"One pair of clear strangers in 1,000 reaches a cosine of {calibration.spreads[0, 0]:.2f}.")
    click.echo(f"Name {out.absolute()} as `calibration` under [cells], then check it with `facecase evaluate`.")
