"""What the commands that work through many photos share: options, progress and refusals."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import click

from facecase.errors import Refused
from facecase.names import printable

if TYPE_CHECKING:
    from facecase.vision.finding import Choice

T = TypeVar("T")


def _choice(text: str) -> "Choice":
    if text.isdecimal() and int(text) > 0:
        return int(text)
    if text == "largest":
        return "largest"
    if text == "central":
        return "central"
    raise ValueError("write largest, central, or a number from 1")


paths_argument = click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=Path)
face_option = click.option(
    "--face", type=_choice, metavar="largest|central|N", help="Which of several faces is meant. 1 is the leftmost."
)
strip_option = click.option("--strip", is_flag=True, help="The pictures are ready-cut eye strips (--method eyestrip).")


class Batch:
    """Keeps lines of output and the progress bar apart, and counts what was refused."""

    def __init__(self) -> None:
        from tqdm import tqdm

        self._tqdm = tqdm
        self.refused = 0

    def accepted(self, files: Sequence[Path], results: Iterable[T | Refused]) -> Iterator[tuple[Path, T]]:
        """Each file with its result, and a line on standard error for each that was refused."""
        pairs = zip(files, results, strict=True)
        for file, result in self._tqdm(pairs, total=len(files), unit=" photos", disable=None, leave=False):
            if isinstance(result, Refused):
                self.refuse(file, result)
            else:
                yield file, result

    def say(self, line: str | bytes, err: bool = False) -> None:
        with self._tqdm.external_write_mode():
            click.echo(line, err=err)

    def warn(self, file: Path, text: object) -> None:
        self.say(printable(f"facecase: {file}: {text}", 5000), err=True)

    def refuse(self, file: Path, reason: object) -> None:
        self.refused += 1
        self.warn(file, reason)

    def listed(self, path: Path, photos: Iterable[T], what: str = "photos") -> list[T]:
        """What a path holds. One that holds nothing is refused."""
        if not (found := list(photos)):
            self.refuse(path, f"no {what} in this folder")
        return found

    def finish(self) -> None:
        if self.refused:
            click.get_current_context().exit(Refused.exit_code)


def json_path(file: Path) -> str:
    """JSON has no place for bytes that are not UTF-8."""
    return bytes(file).decode(errors="replace")
