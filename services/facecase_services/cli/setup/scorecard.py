"""An evaluation's report as tables for a terminal."""

from collections.abc import Sequence

from tabulate import tabulate

from facecase.evaluation.metrics import Figure
from facecase.evaluation.report import Line, Probes, Strangers, Threshold


def scorecard(lines: Sequence[Line]) -> str:
    probes = [line for line in lines if isinstance(line, Probes)]
    strangers = [line for line in lines if isinstance(line, Strangers)]
    named = f"named at {100 * probes[0].rate:g}%"
    parts = [
        "Percentages, with 95% intervals.",
        f"At any threshold ({named}: people named right while that share of strangers is named)",
        _table(
            ["method", "probes", "photos", "no face", "rank-1", "rank-5", named, "EER"],
            [
                [
                    each.method,
                    each.kind,
                    each.photos,
                    each.no_face,
                    each.rank1,
                    each.cmc[4],
                    each.named_at_rate,
                    each.eer,
                ]
                for each in probes
            ],
        ),
        "At the present threshold",
        _table(
            ["method", "probes", "FRR", "wrong name", "total success"],
            [[each.method, each.kind, each.frr, each.misnamed, each.tsr] for each in probes if each.frr],
        ),
        _table(
            ["method", "strangers", "photos", "no face", "FAR"],
            [[each.method, each.kind, each.photos, each.no_face, each.far] for each in strangers],
        ),
    ]
    if strangers[0].left_out:
        parts.append("There were no --strangers, so each probe stood in for one, with its own person left out.")
    return "\n\n".join([*parts, *(_advice(line) for line in lines if isinstance(line, Threshold))])


def _table(headers: list[str], rows: list[list[object]]) -> str:
    cells = [[_cell(value) for value in row] for row in rows]
    return tabulate(cells, headers, disable_numparse=True, colalign=["left"] * 2 + ["right"] * (len(headers) - 2))


def _cell(value: object) -> str:
    if isinstance(value, Figure):
        return f"{_cell(value.value)} ({_cell(value.low)}-{_cell(value.high)})"
    return f"{100 * value:.1f}" if isinstance(value, float) else str(value)


def _advice(line: Threshold) -> str:
    present = f"{line.method}: with {line.people} people the threshold is {line.present}"
    present += f", and names {line.named_at_present:.1%} of the probes."
    limit = f"strangers named under {100 * line.stranger_rate:g}%"
    if line.proven:
        proof = f"It keeps {limit}, with 95% confidence."
    else:
        proof = f"To prove that a threshold keeps {limit}, give {line.strangers_needed} strangers' faces of each kind."
    change = f"threshold = {line.proposed} in the config file, which names {line.named_at_proposed:.1%}"
    return f"{present}\nProposed: {'no change' if line.proposed == line.present else change}.\n{proof}"
