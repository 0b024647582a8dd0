"""Reads a live source in a thread of its own, so that slow decoding never makes the camera's data pile up."""

import queue
import threading
import time
from dataclasses import dataclass
from typing import Any

import av

from facecase.pipeline.views import FrameCounts
from facecase.settings.sources import Source
from facecase_services.capture.decoder import Decoder
from facecase_services.capture.source import CameraDown, opened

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

    def __init__(self, origin: Source, hardware: str | None, counts: FrameCounts) -> None:
        self._counts = counts
        self._arrivals: queue.SimpleQueue[Arrival | CameraDown] = queue.SimpleQueue()
        self._closed = False
        self._skipping = False
        threading.Thread(target=self._read, args=(origin, hardware), daemon=True).start()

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

    def _read(self, origin: Source, hardware: str | None) -> None:
        ending = CameraDown(f"{origin.label} ended the stream")
        try:
            with opened(origin, hardware) as (container, stream):
                decoder = Decoder(stream, self._counts)
                for packet in container.demux(stream):
                    if self._closed or self._arrivals.qsize() > _MOST_WAITING:
                        break
                    if packet.size:
                        self._arrivals.put(Arrival(packet, decoder, time.monotonic()))
        except CameraDown as error:
            ending = error
        finally:
            self._arrivals.put(ending)
