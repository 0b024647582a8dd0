"""Draws an evaluation's curves: one panel a kind of probe, one colour a contender."""

import math
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, PercentFormatter

from facecase.evaluation import metrics
from facecase.evaluation.report import pooled, strangers_of
from facecase.evaluation.trials import Trials
from facecase.methods import scores

_COLUMNS = 3


def save_plots(contenders: Sequence[Trials], folder: Path) -> list[Path]:
    """Writes cmc.png, named.png and, unless all are baselines, errors.png."""
    written = [
        _save(contenders, _cmc, folder / "cmc.png", "rank", "right person within the rank"),
        _save(contenders, _named, folder / "named.png", "strangers named", "people named right"),
    ]
    if methods := [each for each in contenders if each.threshold is not None]:
        written.append(_save(methods, _errors, folder / "errors.png", "threshold (dotted: the present one)", "error"))
    return written


def _save(
    contenders: Sequence[Trials], draw: Callable[[Axes, Trials, str, str], None], path: Path, x: str, y: str
) -> Path:
    kinds = list(contenders[0].probes)
    rows, columns = math.ceil(len(kinds) / _COLUMNS), min(_COLUMNS, len(kinds))
    figure = Figure((4.2 * columns + 1.6, 3.4 * rows), layout="constrained")
    for place, kind in enumerate(kinds, 1):
        axes = figure.add_subplot(rows, columns, place, xlabel=x, ylabel=y, ylim=(-0.02, 1.02))
        axes.set_title(f"{kind} ({len(contenders[0].probes[kind])} photos)", parse_math=False)
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.grid(alpha=0.3)
        for number, trials in enumerate(contenders):
            draw(axes, trials, kind, f"C{number}")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside right upper", frameon=False)
    with warnings.catch_warnings(action="ignore"):  # of letters that the font lacks
        figure.savefig(path, dpi=110)
    return path


def _cmc(axes: Axes, trials: Trials, kind: str, colour: str) -> None:
    ranks = range(1, metrics.RANKS + 1)
    axes.plot(ranks, metrics.cmc(trials.probes[kind]), ".-", color=colour, label=trials.name)
    axes.set_xticks(ranks)


def _named(axes: Axes, trials: Trials, kind: str, colour: str) -> None:
    right, theirs = _scores(trials, kind)
    rates = np.geomspace(min(1 / len(theirs), 0.1), 0.999, 100)
    named = [metrics.named_at(right, theirs, rate) for rate in rates]
    axes.semilogx(rates, named, drawstyle="steps-post", color=colour, label=trials.name)
    axes.xaxis.set_major_formatter(FuncFormatter(lambda rate, _: f"{100 * rate:g}%"))


def _errors(axes: Axes, trials: Trials, kind: str, colour: str) -> None:
    strengths, far, frr = (each[:-1] for each in metrics.error_curve(*_scores(trials, kind)))
    thresholds = [scores.score(strength) for strength in strengths]
    axes.step(thresholds, far, "--", color=colour, label=f"{trials.name} FAR")
    axes.step(thresholds, frr, color=colour, label=f"{trials.name} FRR")
    axes.axvline(scores.score(trials.threshold or 0), linestyle=":", color=colour)


def _scores(trials: Trials, kind: str) -> tuple[np.ndarray, np.ndarray]:
    return metrics.right_scores(trials.probes[kind]), np.array([each.score for each in pooled(strangers_of(trials))])
