"""Encodes frames as a camera would."""

from collections.abc import Iterable
from pathlib import Path

import av
import numpy as np
from av.video.stream import VideoStream

_ENCODERS = {
    "h264": ("libx264", "yuv420p", {"preset": "veryfast", "tune": "zerolatency", "x264-params": "repeat-headers=1"}),
    "hevc": (
        "libx265",
        "yuv420p",
        {"preset": "ultrafast", "tune": "zerolatency", "x265-params": "log-level=none:repeat-headers=1:pools=none"},
    ),
    "mjpeg": ("mjpeg", "yuvj420p", {"huffman": "default", "force_duplicated_matrix": "1", "qmax": "4"}),
}


def write_clip(
    path: Path, frames: Iterable[np.ndarray], rate: int, codec: str = "h264", pixels: str = "", **options: str
) -> Path:
    """Writes BGR frames, with a key frame every two seconds. `options` go to the encoder."""
    encoder, usual_pixels, usual_options = _ENCODERS[codec]
    with av.open(path, "w") as file:
        stream = file.add_stream(encoder, rate, usual_options | {"g": str(2 * rate)} | options)
        assert isinstance(stream, VideoStream)
        stream.codec_context.pix_fmt = pixels or usual_pixels
        stream.codec_context.thread_count = 1
        for number, image in enumerate(frames):
            if number == 0:
                stream.codec_context.height, stream.codec_context.width = image.shape[:2]
            file.mux(stream.encode(av.VideoFrame.from_ndarray(image, "bgr24")))
        file.mux(stream.encode())
    return path
