"""The whole frames and the clips that one connection to a camera sends along with its regions."""

from typing import Any

import av

from facecase.pipeline.capture.gate import preview
from facecase.pipeline.wire import Feedback, Footage, Stamp
from facecase.vision.picture import Picture
from facecase_services.capture.clips import ClipCutter
from facecase_services.capture.decoder import Decoder

_SCENE_SIDE = 1920


class FootageSource:
    """`detect` answers each message before the next is sent, so the last frame is the only one that it can ask for."""

    def __init__(self, clips: bool) -> None:
        self._cutter = ClipCutter() if clips else None
        self._sent: tuple[float, Picture] | None = None

    def add_packet(self, packet: "av.Packet[Any]", decoder: Decoder, feedback: Feedback) -> None:
        if self._cutter:
            self._cutter.add(packet, decoder.time, decoder.clip_format, feedback.occupied)

    def attach(self, stamp: Stamp, feedback: Feedback, picture: Picture | None) -> None:
        """Adds to a stamp what is due. `picture` is the frame whose regions go with it, if any do."""
        if feedback.scene and self._sent:
            time, asked = self._sent
            stamp.scene = Footage(time, time, preview(asked, _SCENE_SIDE))
        self._sent = (stamp.media_time, picture) if picture else None
        if self._cutter:
            if not stamp.up:
                self._cutter.end()
            stamp.clip = self._cutter.take()
