"""Lists the files in a folder as people have it."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

_CLUTTER = {"thumbs.db", "desktop.ini", "__macosx", "@eadir", "icon\r"}


def files_under(path: Path, is_wanted: Callable[[Path], bool], _above: frozenset[Path] = frozenset()) -> Iterator[Path]:
    """The wanted files under a folder, in order of name. Any other path is given back as it is.

    So is a folder that cannot be listed, for the reader to refuse by name.
    """
    try:
        entries = sorted(path.iterdir())
    except OSError:
        yield path
        return
    if (real := path.resolve()) in _above:  # a link back up the tree
        return
    for entry in entries:
        if is_clutter(entry.name):
            continue
        if os.path.isdir(entry):  # noqa: PTH112 (Path.is_dir raises where it may not look)
            yield from files_under(entry, is_wanted, _above | {real})
        elif is_wanted(entry):
            yield entry


def is_clutter(name: str) -> bool:
    """Whether a file or folder is hidden, or one that an operating system leaves behind."""
    return name.startswith(".") or name.lower() in _CLUTTER
