"""Reads photos as people have them: any common format and depth, upright, and no larger than the work needs."""

import io
import logging
import os
import re
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pillow_heif
from PIL import Image, ImageOps, UnidentifiedImageError

from facecase.errors import Refused
from facecase.vision.face import shrink

MOST_PIXELS = 120_000_000
MOST_BYTES = 400_000_000
FIRST_SIDE = 960
"""A JPEG is first decoded at the smallest of its built-in reductions that leaves its long side this many pixels."""

EXTENSION = re.compile(r"\.(jpe?g|jfif|png|gif|bmp|p[gpn]m|webp|tiff?|avif|hei[cf])\Z", re.IGNORECASE)

_FORMATS = ("JPEG", "PNG", "GIF", "BMP", "PPM", "WEBP", "TIFF", "AVIF", "HEIF")
_CLUTTER = {"thumbs.db", "desktop.ini", "__macosx", "@eadir", "icon\r"}

pillow_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)
warnings.filterwarnings("ignore", module=r"PIL\.")  # of odd metadata, and of sizes that `MOST_PIXELS` rules on

log = logging.getLogger(__name__)


class Photo:
    """An upright picture of `width` × `height` pixels. Made from a BGR array, or from the bytes of a file."""

    def __init__(self, source: np.ndarray | bytes) -> None:
        if isinstance(source, np.ndarray):
            if source.ndim != 3 or source.shape[2] != 3 or source.dtype != np.uint8 or not source.size:
                raise Refused(f"a picture must be (height, width, 3) uint8 BGR, not {source.shape} {source.dtype}")
            self._file, self._image, (self.height, self.width) = b"", source, source.shape[:2]
        else:
            self._file = source
            self._image, (self.width, self.height) = _decode(source, FIRST_SIDE)

    @property
    def side(self) -> int:
        return max(self.width, self.height)

    def at_least(self, scale: float) -> tuple[np.ndarray, float]:
        """The picture as BGR at `scale` or finer, up to its own size, and the scale that it has."""
        if max(self._image.shape[:2]) < (side := round(self.side * min(scale, 1))):
            self._image, _ = _decode(self._file, side)
        return self._image, max(self._image.shape[:2]) / self.side

    def pixels(self, scale: float = 1.0) -> np.ndarray:
        """The picture as (height, width, 3) uint8 BGR, resized by `scale`. Copy it before drawing on it."""
        image, has = self.at_least(scale)
        return shrink(image, scale / has)


PhotoSource = str | os.PathLike[str] | bytes | np.ndarray | Photo
"""A file's path, a file's bytes, a BGR array, or a photo that has been read already."""


def read_photo(source: PhotoSource) -> Photo:
    """Raises `Refused`, with the reason but not the file's name, for all that is not a whole photo of sane size."""
    if isinstance(source, Photo):
        return source
    if isinstance(source, bytes | np.ndarray):
        return Photo(source)
    path = Path(source)
    try:
        if path.stat().st_size > MOST_BYTES:
            raise Refused(f"the file is larger than {MOST_BYTES // 10**6} MB")
        if not path.is_file():
            raise Refused("not a file")
        return Photo(path.read_bytes())
    except OSError as error:
        raise Refused(f"cannot be read: {error.strerror}") from None


def photo_files(path: Path, _above: frozenset[Path] = frozenset()) -> Iterator[Path]:
    """The photos under a folder, in order of name, whatever their extensions. Any other path is given back as it is.

    So is a folder that cannot be listed, for `read_photo` to refuse by name.
    """
    try:
        entries = sorted(path.iterdir())
    except OSError:
        yield path
        return
    if (real := path.resolve()) in _above:  # a link back up the tree
        return
    for entry in entries:
        if entry.name.startswith(".") or entry.name.lower() in _CLUTTER:
            continue
        if os.path.isdir(entry):  # noqa: PTH112 (Path.is_dir raises where it may not look)
            yield from photo_files(entry, _above | {real})
        elif EXTENSION.search(entry.name) or _may_be_photo(entry):
            yield entry
        else:
            log.info("skipped %r: not a photo", str(entry))


def _may_be_photo(path: Path) -> bool:
    try:
        if not path.is_file():
            return False
        Image.open(path, formats=_FORMATS).close()
    except UnidentifiedImageError:
        return False
    except Exception:  # `read_photo` will say what is wrong with it
        return True
    return True


def _decode(file: bytes, side: int) -> tuple[np.ndarray, tuple[int, int]]:
    """The upright picture with a long side of `side` or more, and the full upright size."""
    too_large = Refused(f"the picture has more than {MOST_PIXELS // 10**6} megapixels")
    try:
        image = Image.open(io.BytesIO(file), formats=_FORMATS)
        width, height = image.size
        if width * height > MOST_PIXELS:
            raise too_large
        if image.format in ("JPEG", "MPO"):
            image.draft(None, (max(1, width * side // max(width, height)), max(1, height * side // max(width, height))))
        image.load()
        stored = image.size
        ImageOps.exif_transpose(image, in_place=True)
        return _bgr(image), (width, height) if image.size == stored else (height, width)
    except Refused:
        raise
    except Image.DecompressionBombError:
        raise too_large from None
    except UnidentifiedImageError:
        raise Refused(f"not a photo in one of the formats {', '.join(_FORMATS)}" if file else "an empty file") from None
    except Exception as error:  # decoders raise many kinds
        raise Refused(f"damaged or cut short ({' '.join(str(error).split())})") from None


def _bgr(image: Image.Image) -> np.ndarray:
    if image.mode.startswith(("I", "F")):  # Pillow would clip deep grey, not scale it
        grey = np.nan_to_num(np.asarray(image, np.float32)).clip(0, 65535)
        white = next(white for white in (1, 255, 4095, 65535) if grey.max() <= white)
        image = Image.fromarray((grey * (255 / white)).round().astype(np.uint8))
    elif image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    if image.mode != "RGB":
        image = image.convert("RGB")
    return np.frombuffer(image.tobytes("raw", "BGR"), np.uint8).reshape(image.height, image.width, 3)
