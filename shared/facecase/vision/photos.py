"""Reads photos as people have them: any common format and depth, upright, and no larger than the work needs."""

import copy
import io
import logging
import os
import re
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path

import cv2
import numpy as np
import pillow_heif
from PIL import Image, ImageOps, UnidentifiedImageError

from facecase.errors import Refused
from facecase.host.folders import files_under
from facecase.vision.face import shrink

MOST_PIXELS = 120_000_000
MOST_BYTES = 400_000_000
FIRST_SIDE = 960
"""A JPEG is first decoded at the smallest of its built-in reductions that leaves its long side this many pixels."""

EXTENSION = re.compile(r"\.(jpe?g|jfif|png|gif|bmp|p[gpn]m|webp|tiff?|avif|hei[cf])\Z", re.IGNORECASE)

VIDEO_EXTENSION = re.compile(r"\.(mp4|m4v|mov|3gp|mkv|webm|avi|m2?ts|ts)\Z", re.IGNORECASE)

_FORMATS = ("JPEG", "PNG", "GIF", "BMP", "PPM", "WEBP", "TIFF", "AVIF", "HEIF")
_NO_MEMORY = "there is not enough free memory to read this picture: use a smaller copy"

pillow_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)
warnings.filterwarnings("ignore", module=r"PIL\.")  # of odd metadata, and of sizes that `MOST_PIXELS` rules on

log = logging.getLogger(__name__)


class NotAPhoto(Refused):
    """The file is in none of the formats that photos come in."""


class Photo:
    """A picture of `width` × `height` pixels, turned as its EXIF says. Made from a BGR array, or a file's bytes.

    No more than `most_pixels` are ever decoded. A JPEG of up to four times as many is read at half its size.
    """

    def __init__(self, source: np.ndarray | bytes, most_pixels: int = MOST_PIXELS) -> None:
        self._most_pixels, self._turned = most_pixels, 0
        if isinstance(source, np.ndarray):
            if source.ndim != 3 or source.shape[2] != 3 or source.dtype != np.uint8 or not source.size:
                raise Refused(f"a picture must be (height, width, 3) uint8 BGR, not {source.shape} {source.dtype}")
            self._file, self._image, (self.height, self.width) = b"", source, source.shape[:2]
        else:
            self._file = source
            self._image, (self.width, self.height) = _decode(source, FIRST_SIDE, most_pixels)

    def turned(self, degrees: int) -> "Photo":
        """The picture turned clockwise by 90, 180 or 270 degrees."""
        other = copy.copy(self)
        other._image, other._turned = _turn(self._image, degrees), (self._turned + degrees) % 360
        if degrees != 180:
            other.width, other.height = self.height, self.width
        return other

    @property
    def side(self) -> int:
        return max(self.width, self.height)

    def at_least(self, scale: float) -> tuple[np.ndarray, float]:
        """The picture as BGR at `scale` or finer, up to its own size, and the scale that it has."""
        finest = self.side // 2 if self._file and self.width * self.height > self._most_pixels else self.side
        if max(self._image.shape[:2]) < (side := min(round(self.side * scale), finest)):
            self._image = _turn(_decode(self._file, side, self._most_pixels)[0], self._turned)
        return self._image, max(self._image.shape[:2]) / self.side

    def pixels(self, scale: float = 1.0) -> np.ndarray:
        """The picture as (height, width, 3) uint8 BGR, resized by `scale`. Copy it before drawing on it."""
        image, has = self.at_least(scale)
        return shrink(image, scale / has)


PhotoSource = str | os.PathLike[str] | bytes | Callable[[], bytes] | np.ndarray | Photo
"""A file's path, its bytes or a function that reads them, a BGR array, or a photo that has been read already."""


def read_photo(source: PhotoSource, most_pixels: int = MOST_PIXELS) -> Photo:
    """Raises `Refused`, with the reason but not the file's name, for all that is not a whole photo of sane size.

    `most_pixels` bounds the memory that it takes: see `Photo`. A picture past it is refused by its header.
    """
    if isinstance(source, Photo):
        return source
    return Photo(source if isinstance(source, np.ndarray) else read_file(source), most_pixels)


def read_file(source: str | os.PathLike[str] | bytes | Callable[[], bytes]) -> bytes:
    """The content of a file that is not too large. Raises `Refused` as `read_photo` does."""
    if isinstance(source, bytes):
        return source
    if callable(source):
        return source()
    path = Path(source)
    try:
        if path.stat().st_size > MOST_BYTES:
            raise Refused(f"the file is larger than {MOST_BYTES // 10**6} MB")
        if not path.is_file():
            raise Refused("not a file")
        return path.read_bytes()
    except OSError as error:
        raise Refused(f"cannot be read: {error.strerror}") from None
    except MemoryError:
        raise Refused(_NO_MEMORY) from None


def photo_files(path: Path, videos: bool = False) -> Iterator[Path]:
    """As `files_under`, for photos, whatever their extensions. `videos` lists those too."""

    def is_wanted(file: Path) -> bool:
        wanted = EXTENSION.search(file.name) or (videos and VIDEO_EXTENSION.search(file.name)) or _may_be_photo(file)
        if not wanted:
            log.info("skipped %r: not a photo", str(file))
        return bool(wanted)

    return files_under(path, is_wanted)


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


def _turn(image: np.ndarray, degrees: int) -> np.ndarray:
    codes = {90: cv2.ROTATE_90_CLOCKWISE, 180: cv2.ROTATE_180, 270: cv2.ROTATE_90_COUNTERCLOCKWISE}
    return cv2.rotate(image, codes[degrees]) if degrees else image


def _decode(file: bytes, side: int, most_pixels: int) -> tuple[np.ndarray, tuple[int, int]]:
    """The upright picture with a long side of `side` or more, and the full upright size."""
    width, height, most = most_pixels, 1, most_pixels
    try:
        image = Image.open(io.BytesIO(file), formats=_FORMATS)
        width, height = image.size
        if image.format in ("JPEG", "MPO"):
            most = min(MOST_PIXELS, 4 * most_pixels)
        if width * height > most:
            raise Image.DecompressionBombError
        if image.format in ("JPEG", "MPO"):
            image.draft(None, (max(1, width * side // max(width, height)), max(1, height * side // max(width, height))))
        image.load()
        stored = image.size
        ImageOps.exif_transpose(image, in_place=True)
        return _bgr(image), (width, height) if image.size == stored else (height, width)
    except Image.DecompressionBombError:
        raise Refused(f"the picture has more than {most // 10**6} megapixels") from None
    except UnidentifiedImageError:
        reason = f"not a photo in one of the formats {', '.join(_FORMATS)}" if file else "an empty file"
        raise NotAPhoto(reason) from None
    except Exception as error:  # decoders raise many kinds, and some call a failed allocation a broken file
        if isinstance(error, MemoryError) or not _has_room(8 * width * height):
            raise Refused(_NO_MEMORY) from None
        raise Refused(f"damaged or cut short ({' '.join(str(error).split())})") from None


def _has_room(size: int) -> bool:
    try:
        np.empty(size, np.uint8)  # never touched, so it costs nothing
    except MemoryError:
        return False
    return True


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
