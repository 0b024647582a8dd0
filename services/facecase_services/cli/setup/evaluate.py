"""`facecase evaluate`."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

import click
import msgspec

from facecase.errors import ConfigError, Refused, Unavailable
from facecase.settings import MethodName, Settings
from facecase_services.cli.batch import Batch, face_option, strip_option
from facecase_services.cli.options import json_option, make_folder, with_settings

if TYPE_CHECKING:
    from facecase.evaluation.samples import Sample, Split
    from facecase.evaluation.trials import Trials
    from facecase.vision.finding import Choice

log = logging.getLogger(__name__)

_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
_SHARE = click.FloatRange(0, 1, min_open=True, max_open=True)
# Spelt out, as importing the modules that define them would slow the help.
PROTOCOLS = ("ar", "jaffe", "yale", "faces94")
BASELINES = ("wknn", "svm", "logistic", "bayes")
COVERS = ("mask", "scarf", "sunglasses", "object", "hand", "hat")


@click.command("evaluate", short_help="Measure methods on labelled photos, and propose a threshold.")
@click.option("--gallery", type=_FOLDER, help="The people to enrol, laid out as for `enroll`.")
@click.option("--probes", type=_FOLDER, multiple=True, help="Other photos of them. Repeatable: one row a folder.")
@click.option("--strangers", type=_FOLDER, multiple=True, help="People who are not in the gallery. Repeatable.")
@click.option("--split", type=click.IntRange(1), metavar="N", help="Enrol N photos a person; the rest are probes.")
@click.option(
    "--protocol",
    type=(click.Choice(PROTOCOLS), _FOLDER),
    metavar=f"{'|'.join(PROTOCOLS)} DIR",
    help="A paper's experiment, in place of folders.",
)
@click.option("--method", "methods", type=click.Choice(get_args(MethodName)), multiple=True, help="Repeatable.")
@click.option("--baseline", "baselines", type=click.Choice(BASELINES), multiple=True, help="On plain LBP. Repeatable.")
@click.option("--cover", "covers", type=click.Choice(COVERS), multiple=True, help="Also try this drawn on. Repeatable.")
@click.option(
    "--rate", type=_SHARE, default=0.01, show_default=True, help="The share of strangers named to compare at."
)
@click.option("--plots", metavar="DIR", type=Path, help="Write cmc.png, named.png and errors.png there.")
@face_option
@strip_option
@json_option
@with_settings
def evaluate_command(
    settings: Settings,
    methods: tuple[MethodName, ...],
    baselines: tuple[str, ...],
    covers: tuple[str, ...],
    rate: float,
    plots: Path | None,
    face: "Choice | None",
    strip: bool,
    as_json: bool,
    **sources: Any,
) -> None:
    """Measure methods on labelled photos, and propose a threshold. Your case base is not touched.

    In a photo with several faces the central one counts, unless --face says otherwise.

    \b
    facecase evaluate --gallery staff --probes door --strangers visitors
    facecase evaluate --gallery orl --split 1 --cover mask --method lbp --baseline wknn
    facecase evaluate --protocol yale yalefaces --method eyestrip --plots plots
    """
    from facecase.evaluation.report import report
    from facecase_services.cli.setup.scorecard import scorecard

    split, batch = _split(**sources), Batch()
    if plots:
        make_folder(plots, "--plots")
    contenders = _contend(settings, methods or (settings.method,), baselines, split, covers, face, strip, batch)
    lines = [line for trials in contenders for line in report(trials, rate, settings.stranger_rate)]
    click.echo(b"\n".join(map(msgspec.json.encode, lines)) if as_json else scorecard(lines))
    if plots:
        from facecase.evaluation.plots import save_plots

        try:
            log.info("wrote %s", ", ".join(map(str, save_plots(contenders, plots))))
        except OSError as error:
            raise Unavailable(f"cannot write to {plots}: {error.strerror}") from None
    batch.finish()


def _split(
    gallery: Path | None,
    probes: tuple[Path, ...],
    strangers: tuple[Path, ...],
    split: int | None,
    protocol: tuple[str, Path] | None,
) -> "Split":
    from facecase.evaluation import protocols, samples

    if gallery and (probes or split) and not protocol:
        return samples.from_folders(gallery, probes, strangers, split)
    if protocol and not (gallery or probes or strangers or split):
        return protocols.PROTOCOLS[protocol[0]](protocol[1])
    raise click.UsageError("give --gallery with --probes or --split, or else --protocol alone")


def _contend(
    settings: Settings,
    methods: tuple[MethodName, ...],
    baselines: tuple[str, ...],
    split: "Split",
    covers: tuple[str, ...],
    face: "Choice | None",
    strip: bool,
    batch: Batch,
) -> "list[Trials]":
    from tqdm import tqdm

    from facecase.evaluation.shots import Shooting
    from facecase.evaluation.trials import try_method

    refused: set[Path] = set()

    def watch(sample: "Sample", refusal: Refused | None) -> None:
        bar.update()
        if refusal and sample.file not in refused:
            refused.add(sample.file)
            batch.refuse(sample.file, refusal)

    shooting = Shooting(covers, face or "central", strip, watch)
    photos = len(split.gallery) + len(split.probes) + len(split.strangers)
    with tqdm(total=photos * (len(methods) + bool(baselines)), unit=" photos", disable=None, leave=False) as bar:
        contenders = [try_method(msgspec.structs.replace(settings, method=name), split, shooting) for name in methods]
        if baselines:
            from facecase.evaluation.baselines import try_baselines

            contenders += try_baselines(settings, baselines, split, shooting)
    if not contenders[0].probes:
        raise ConfigError("there is no probe to measure: the data set is incomplete, or none could be read")
    return contenders
