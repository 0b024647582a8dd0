"""Reads a live source in a thread of its own, so that slow decoding never makes the camera's data pile up."""

import queue
import threading
import time
from contextlib import closing
from dataclasses import dataclass
from typing import Any

import av

from facecase.errors import FacecaseError
from facecase.pipeline.views import FrameCounts
from facecase.settings.pipeline import Camera
from facecase.settings.sources import source
from facecase_services.capture.connection import located, packets
from facecase_services.capture.decoder import Decoder
from facecase_services.capture.failures import CameraDown

_MOST_LAG = 1.0
_MOST_WAITING = 2000


@dataclass(frozen=True, slots=True)
class Arrival:
    packet: "av.Packet[Any]"
    decoder: Decoder
    time: float
    """By the monotonic clock."""


class Feed:
    """One connection. When its reader falls a second behind, packets are dropped up to the next key frame."""

    def __init__(self, camera: Camera, counts: FrameCounts) -> None:
        self.camera = camera
        """Once packets arrive, an ONVIF camera has the addresses of its streams here."""
        self._counts = counts
        self._arrivals: queue.SimpleQueue[Arrival | CameraDown] = queue.SimpleQueue()
        self._closed = False
        self._skipping = False
        threading.Thread(target=self._read, daemon=True).start()

    def next(self, seconds: float) -> Arrival | None:
        """None where nothing usable came in time. Raises `CameraDown` once the connection has ended."""
        try:
            arrival = self._arrivals.get(timeout=seconds)
        except queue.Empty:
            return None
        if isinstance(arrival, CameraDown):
            raise arrival
        late = time.monotonic() - arrival.time > _MOST_LAG
        self._skipping = late or (self._skipping and not arrival.packet.is_keyframe)
        if self._skipping:
            self._counts.read += 1
            self._counts.dropped += 1
            return None
        return arrival

    def close(self) -> None:
        self._closed = True

    def _read(self) -> None:
        ending = CameraDown("the stream could not be read")
        try:
            self.camera = located(self.camera)
            origin = source(self.camera)
            with closing(packets(origin, self._counts)) as arriving:
                for decoder, packet in arriving:
                    if self._closed or self._arrivals.qsize() > _MOST_WAITING:
                        break
                    self._arrivals.put(Arrival(packet, decoder, time.monotonic()))
            ending = CameraDown(f"{origin.label} ended the stream")
        except FacecaseError as error:
            ending = error if isinstance(error, CameraDown) else CameraDown(str(error))
        finally:
            self._arrivals.put(ending)
