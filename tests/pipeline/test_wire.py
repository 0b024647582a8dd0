import contextlib
import tracemalloc

import av
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from facecase.pipeline import wire
from facecase.pipeline.framing import BadMessage
from facecase.pipeline.views import FrameCounts
from facecase.tracking.scope import Scope
from facecase.vision.face import TEMPLATE, Face
from facecase.vision.picture import Picture

STAMP = wire.Stamp("door", "1", True, None, 1.0, 1.0, Scope((64, 48)), FrameCounts())
PLANES = [
    np.arange(rows * columns, dtype=np.uint8).reshape(rows, columns) for rows, columns in ((5, 7), (3, 4), (3, 4))
]
FRAME = wire.Frame(STAMP, [Picture(*PLANES, False, False, 2, 4)])
LOOK = wire.Look(Face(np.ones((3, 3, 3), np.uint8), TEMPLATE, 50, 0.9), 0.5, None)
TRACKED = wire.TrackedFrame(STAMP, [wire.TrackState("t", (1, 2, 3, 4), TEMPLATE.tolist(), 0, 1, False, LOOK)])


def test_arrays_survive():
    (region,) = wire.decode(wire.encode(FRAME), wire.Frame).regions
    assert region.box == (2, 4, 7, 5) and np.array_equal(region.y, PLANES[0])
    face = wire.decode(wire.encode(TRACKED), wire.TrackedFrame).tracks[0].look.face
    assert np.array_equal(face.landmarks, TEMPLATE)


@settings(max_examples=1500)
@given(st.sampled_from([FRAME, TRACKED]), st.lists(st.tuples(st.integers(0, 600), st.binary(max_size=5)), max_size=3))
def test_a_damaged_message_is_refused_in_little_memory(message, damage):
    data = wire.encode(message)
    for at, patch in damage:
        data[at % len(data) : at % len(data) + max(1, len(patch))] = patch
    tracemalloc.start()
    with contextlib.suppress(BadMessage):
        assert isinstance(wire.decode(data, type(message)), type(message))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1 << 20


@pytest.mark.parametrize("data", [b"", b"\x01\x80", b"\x02\x81\xa1x" + b"\x91" * 100_000, b"\x02\xdd\xff\xff\xff\xff"])
def test_what_is_no_message_is_refused(data):
    with pytest.raises(BadMessage):
        wire.decode(data, wire.Frame)


@given(st.tuples(*[st.integers(0, 255)] * 3), st.booleans(), st.booleans())
def test_colours_agree_with_ffmpeg(colour, full_range, bt709):
    frame = av.VideoFrame.from_ndarray(np.full((32, 32, 3), colour, np.uint8), "bgr24").reformat(
        format="yuv420p",
        dst_colorspace="ITU709" if bt709 else "ITU601",
        dst_color_range="JPEG" if full_range else "MPEG",
    )
    planes = [np.frombuffer(plane, np.uint8).reshape(plane.height, -1)[:, : plane.width] for plane in frame.planes]
    assert np.abs(Picture(*planes, full_range, bt709).bgr().astype(int) - colour).max() <= 3
