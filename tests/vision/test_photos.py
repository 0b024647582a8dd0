import io
import os
import struct
import subprocess
import sys
import unicodedata
import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from facecase.errors import Refused
from facecase.synthetic.portraits import portrait
from facecase.vision.photos import photo_files, read_photo

BGR = portrait("Eileen Collins")
RGB = Image.fromarray(BGR[..., ::-1])
GREY = np.asarray(RGB.convert("L"))
UNDO = {2: "FLIP_LEFT_RIGHT", 3: "ROTATE_180", 4: "FLIP_TOP_BOTTOM", 5: "TRANSPOSE", 6: "ROTATE_90", 7: "TRANSVERSE"}
UNDO[8] = "ROTATE_270"


def saved(image, format, **options):
    file = io.BytesIO()
    image.save(file, format, **options)
    return file.getvalue()


def difference(a, b):
    return np.abs(a.astype(float) - b).mean()


def png_header(width, height):
    def chunk(kind, body):
        return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))

    header = struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", zlib.compress(bytes(99)))


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "TIFF", "HEIF", "AVIF"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_every_exif_orientation_comes_out_upright(format, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    stored = RGB.transpose(Image.Transpose[UNDO[orientation]]) if orientation > 1 else RGB
    photo = read_photo(saved(stored, format, exif=exif.tobytes()))
    assert (photo.width, photo.height) == RGB.size
    assert difference(photo.pixels(), BGR) < 6


@pytest.mark.parametrize(
    ("mode", "format"), [("CMYK", "JPEG"), ("CMYK", "TIFF"), ("RGBA", "PNG"), ("P", "GIF"), ("RGB", "BMP")]
)
def test_colours_survive_every_mode(mode, format):
    assert difference(read_photo(saved(RGB.convert(mode), format)).pixels(), BGR) < 16


@pytest.mark.parametrize(
    ("pixels", "format"),
    [
        (GREY, "PPM"),
        (GREY, "JPEG"),
        *[(GREY.astype(np.uint16) * 257, format) for format in ("PNG", "TIFF", "PPM")],
        (GREY.astype(np.uint16) * 16, "TIFF"),
        (GREY.astype(np.float32) / 255, "TIFF"),
    ],
)
def test_grey_of_any_depth_is_scaled_and_not_clipped(pixels, format):
    assert difference(read_photo(saved(Image.fromarray(pixels), format)).pixels(), GREY[..., None]) < 4


def test_what_is_transparent_shows_as_white():
    image = RGB.convert("RGBA")
    image.paste((0, 0, 0, 0), (0, 0, 20, 20))
    pixels = read_photo(saved(image, "PNG")).pixels()
    assert (pixels[:20, :20] == 255).all() and (pixels[20:] == BGR[20:]).all()


def test_a_large_turned_jpeg_is_decoded_small_until_more_is_asked_for():
    exif = Image.Exif()
    exif[0x0112] = 6
    photo = read_photo(saved(RGB.resize((4001, 3001)), "JPEG", exif=exif))
    assert (photo.width, photo.height) == (3001, 4001)
    assert [photo.at_least(scale)[0].shape[0] for scale in (0.1, 0.3, 2)] == [1001, 2001, 4001]


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "TIFF", "GIF", "HEIF", "PPM"])
def test_a_truncated_file_is_refused(format):
    whole = saved(RGB, format)
    with pytest.raises(Refused):
        read_photo(whole[: len(whole) * 2 // 3])


@pytest.mark.parametrize("side", [12_000, 60_000])
def test_a_pixel_bomb_is_refused_from_its_header(side):
    with pytest.raises(Refused, match="megapixels"):
        read_photo(png_header(side, side))


FILES = [saved(RGB.resize((24, 24)), format) for format in ("JPEG", "PNG", "WEBP", "TIFF", "GIF", "BMP", "PPM")]


@given(st.sampled_from(FILES), st.integers(0, 200), st.binary(min_size=1, max_size=4))
def test_a_damaged_file_gives_a_picture_or_a_refusal(file, at, junk):
    try:
        photo = read_photo(file[:at] + junk + file[at + len(junk) :])
    except Refused as refusal:
        assert "\n" not in str(refusal)
    else:
        assert photo.pixels().shape == (photo.height, photo.width, 3)


@pytest.mark.parametrize("source", [b"", "nowhere.jpg", ".", np.zeros((9, 9)), np.zeros((0, 9, 3), np.uint8)])
def test_what_is_no_photo_is_refused(source):
    with pytest.raises(Refused):
        read_photo(source)


def test_a_folder_gives_its_photos_whatever_their_names_and_nothing_else(tmp_path):
    photos = ["A.JPG", "b", "c.png", unicodedata.normalize("NFD", "sub/Zoë.glasses")]
    for name in [*photos, "._A.JPG", ".hidden/d.jpg", "__MACOSX/e.jpg"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(FILES[0])
    for name in (".DS_Store", "Thumbs.db", "notes.txt", "broken.jpg"):
        (tmp_path / name).write_text("text")
    (tmp_path / "sub/loop").symlink_to(tmp_path)
    os.mkfifo(tmp_path / "pipe")
    assert [str(path.relative_to(tmp_path)) for path in photo_files(tmp_path)] == sorted([*photos, "broken.jpg"])


def test_a_bound_on_pixels_refuses_by_the_header_and_reads_a_large_jpeg_at_half_size():
    with pytest.raises(Refused, match="more than 25 megapixels"):
        read_photo(png_header(10_900, 10_900), 25_000_000)
    Image.new("RGB", (2401, 1601)).save(file := io.BytesIO(), "JPEG")
    photo = read_photo(file.getvalue(), 1_000_000)
    assert (photo.width, photo.at_least(1)[0].shape) == (2401, (801, 1201, 3))


@pytest.mark.parametrize("options", [{"format": "PNG"}, {"format": "JPEG", "progressive": True}, {"format": "WEBP"}])
def test_a_picture_that_does_not_fit_in_memory_is_not_called_damaged(tmp_path, options):
    Image.new("RGB", (5000, 5000)).save(tmp_path / "large", **options)
    program = """
import resource, sys, psutil
from PIL import Image
from facecase.vision.photos import read_photo
Image.init()
resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + 30_000_000, -1))
read_photo(sys.argv[1])
"""
    said = subprocess.run([sys.executable, "-c", program, tmp_path / "large"], capture_output=True, text=True).stderr
    assert "not enough free memory" in said.splitlines()[-1]
