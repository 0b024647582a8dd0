"""`facecase scan`."""

import re
import time
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click
import msgspec

from facecase.errors import Refused, Unavailable
from facecase.names import printable
from facecase.settings import Settings
from facecase.settings.pipeline import NAME
from facecase_services.cli.batch import Batch, paths_argument
from facecase_services.cli.listing import print_rows
from facecase_services.cli.options import json_option, make_folder, method_option, with_settings

if TYPE_CHECKING:
    import numpy as np

    from facecase.visits.recordings import RecordedVisit
    from facecase_services.scan.job import ScanJob

_VISITS_A_SHEET = 200


@click.command("scan", short_help="List the visits in video files.")
@paths_argument
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV.")
@click.option(
    "--sheet", metavar="FILE.jpg", type=Path, help="Also write a contact sheet, with a picture of each visit."
)
@click.option("--store", is_flag=True, help="Keep the visits, so that they can be searched and reviewed.")
@click.option("--began", metavar="WHEN", help="When the one file given began, in place of what it says itself.")
@click.option("--camera", metavar="NAME", default="recording", help="Which camera recorded it. Its settings are used.")
@method_option
@json_option
@with_settings
def scan_command(
    settings: Settings,
    paths: tuple[Path, ...],
    sheet: Path | None,
    store: bool,
    began: str | None,
    camera: str,
    as_csv: bool,
    as_json: bool,
) -> None:
    """List the visits in video files, or in folders of them: one line a visit.

    It works on one file a core, and does not disturb a running pipeline. Nothing is stored without --store.

    \b
    facecase scan nvr/ --sheet visitors.jpg
    facecase scan door.h264 --store --camera door --began "2027-01-04 09:30"
    """
    from facecase.host.folders import files_under
    from facecase.store.connection import connect
    from facecase.visits import recordings, reports
    from facecase.visits.moments import parse_moment
    from facecase_services.scan.job import ScanJob

    batch = Batch()
    files = [
        file for path in paths for file in batch.listed(path, files_under(path, recordings.is_recording), "videos")
    ]
    if as_csv and as_json:
        raise click.UsageError("choose --csv or --json")
    if began and len(files) > 1:
        raise click.UsageError("--began is the time of one file, and there are several")
    if not re.fullmatch(NAME, camera):
        raise click.BadParameter("a name has only letters, digits, _ and -", param_hint="--camera")
    if sheet and sheet.suffix.lower() not in (".jpg", ".jpeg", ".png"):
        raise click.BadParameter("name a .jpg or .png file", param_hint="--sheet")
    if sheet:
        make_folder(sheet.parent, "--sheet")
    job = ScanJob(camera, store, parse_moment(began, time.time()) if began else None, thumbnails=bool(sheet))
    with connect(settings):  # keeps the embedded server up for the scanning processes
        visits = _with_sheets(_visits(settings, files, job, batch), sheet)
        if as_json:
            for visit in visits:
                batch.say(msgspec.json.encode(visit))
        elif as_csv:
            for piece in reports.as_csv(visits, recordings.COLUMNS):
                click.echo(piece, nl=False)
        else:
            print_rows(map(_row, visits), recordings.COLUMNS, False, "Nobody was found.")
    batch.finish()


def _visits(
    settings: Settings, files: list[Path], job: "ScanJob", batch: Batch
) -> "Iterator[tuple[RecordedVisit, np.ndarray | None]]":
    from tqdm import tqdm

    from facecase_services.scan import scan

    size = sum(file.stat().st_size for file in files if file.is_file())
    with tqdm(total=size, unit="B", unit_scale=True, disable=None, leave=False) as bar:
        for file, scanned in zip(files, scan(settings, files, job, lambda read: bar.update(read - bar.n)), strict=True):
            if trouble := scanned if isinstance(scanned, Refused) else scanned.trouble:
                batch.refuse(file, trouble)
            yield from () if isinstance(scanned, Refused) else scanned.visits


def _with_sheets(
    found: "Iterator[tuple[RecordedVisit, np.ndarray | None]]", first: Path | None
) -> "Iterator[RecordedVisit]":
    """Passes the visits on. A sheet that is full is followed by FILE-2.jpg and so on."""
    from PIL import Image

    from facecase.store.store import batches
    from facecase.vision.sheet import contact_sheet

    for number, page in enumerate(batches(found, _VISITS_A_SHEET if first else 1), 1):
        yield from (visit for visit, _ in page)
        if first:
            path = first if number == 1 else first.with_stem(f"{first.stem}-{number}")
            tiles = [
                (image, [each.person or each.status, each.file[-40:], _offset(each.start)]) for each, image in page
            ]
            try:
                Image.fromarray(contact_sheet(tiles)[..., ::-1]).save(path, quality=90)
            except OSError as error:
                raise Unavailable(printable(f"cannot write {path}: {error.strerror or error}")) from None


def _row(visit: "RecordedVisit") -> dict[str, str | None]:
    from facecase.visits.recordings import COLUMNS
    from facecase.visits.reports import cells

    row = {column: cell or None for column, cell in zip(COLUMNS, cells(visit, COLUMNS), strict=True)}
    return row | {"start": _offset(visit.start), "end": _offset(visit.end)}


def _offset(seconds: float) -> str:
    minutes, rest = divmod(round(seconds, 1), 60)
    return f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{rest:04.1f}"
