"""Holding packets must never change a frame that is needed."""

import av
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from facecase.pipeline.views import FrameCounts
from facecase_services.capture.decoder import Decoder
from facecase_services.demo.clip import write_clip

FRAMES, RATE = 50, 5
KINDS = {
    "h264": ("h264", {}),
    "hevc": ("hevc", {}),
    "mjpeg": ("mjpeg", {}),
    "intra refresh": ("h264", {"intra-refresh": "1"}),
    "B-frames": ("h264", {"tune": "film", "bf": "2"}),
}


@pytest.fixture(scope="module")
def clips(tmp_path_factory):
    folder, scene = tmp_path_factory.mktemp("clips"), np.random.default_rng(0).integers(0, 255, (24, 64, 3), np.uint8)
    frames = [np.roll(scene.repeat(4, 0).repeat(4, 1), 2 * number, 1) for number in range(FRAMES)]
    return {
        kind: write_clip(folder / f"{kind}.mkv", frames, RATE, codec, **options)
        for kind, (codec, options) in KINDS.items()
    }


def plain(clip):
    with av.open(clip) as file:
        return [frame.to_ndarray().tobytes() for frame in file.decode(video=0)]


def fed(clip, needed, resting=()):
    """The frame given for each time, and how many packets were decoded."""
    with av.open(clip) as file:
        decoder, decoded, shown = Decoder(file.streams.video[0], FrameCounts()), [], {}
        decode = decoder._decode
        decoder._decode = lambda packet: decoded.append(packet) or decode(packet)
        for number, packet in enumerate(file.demux(video=0)):
            for moment in decoder.feed(packet, None, number in needed, number in resting):
                shown[round(moment.time * RATE)] = moment.frame.to_ndarray().tobytes()
        return shown, sum(packet.size > 0 for packet in decoded)


@pytest.mark.parametrize("kind", KINDS)
@settings(max_examples=15)
@given(needed=st.sets(st.integers(0, FRAMES - 1), min_size=1, max_size=15))
def test_a_needed_frame_is_what_plain_decoding_gives(clips, kind, needed):
    shown, expected = fed(clips[kind], needed)[0], plain(clips[kind])
    assert list(shown) == list(range(FRAMES))
    assert [number for number in needed if shown[number] != expected[number]] == []


def test_what_lies_between_the_last_needed_frame_and_a_key_frame_is_not_decoded(clips):
    assert fed(clips["h264"], {10, 24, 30, 40, 49})[1] == FRAMES - 9 - 5 - 9


def test_a_change_is_shown_although_the_scene_rests_again_when_a_frame_is_needed(clips):
    shown, expected = fed(clips["h264"], {4, 8}, resting={3, 4, 5, 6, 7, 8})[0], plain(clips["h264"])
    assert shown[4] == shown[8] == expected[4]
