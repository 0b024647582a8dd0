"""What the benchmarks share: their option, their clock and their table."""

import argparse
import statistics
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from tabulate import tabulate


def parser(description: str | None) -> argparse.ArgumentParser:
    options = argparse.ArgumentParser(description=description)
    options.add_argument("--data", type=Path, required=True, help="the folder that holds faces/, orl/ and video/")
    return options


def seconds_each(*jobs: Callable[[], object], rounds: int = 15) -> list[float]:
    """Each job's median time. The jobs take turns, after a warm-up, so that a noisy machine hits them alike."""
    times: list[list[float]] = [[] for _ in jobs]
    for _ in range(rounds + 1):
        for job, taken in zip(jobs, times, strict=True):
            start = time.perf_counter()
            job()
            taken.append(time.perf_counter() - start)
    return [statistics.median(taken[1:]) for taken in times]


def print_table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(tabulate(rows, headers, tablefmt="github", floatfmt=".3g"), end="\n\n", flush=True)
