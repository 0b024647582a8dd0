"""One connection to a camera of any kind, as a run of packets."""

import time
from collections.abc import Generator, Iterator
from contextlib import closing, nullcontext
from typing import Any

import av
from av.container import InputContainer
from av.video.stream import VideoStream

from facecase.pipeline.capture.gate import INTERVAL
from facecase.pipeline.views import FrameCounts
from facecase.settings.pipeline import Camera
from facecase.settings.sources import Source, source
from facecase_services.capture.decoder import Decoder, Moment
from facecase_services.capture.failures import CameraDown, PasswordRefused, explained
from facecase_services.capture.network import TIMEOUT, checked
from facecase_services.capture.source import opened

_Arriving = tuple[Decoder, "av.Packet[Any]"]


def located(camera: Camera) -> Camera:
    """An `onvif://` camera with the addresses of its streams, and any other as it is."""
    origin = source(camera)
    if origin.scheme != "onvif":
        return camera
    from facecase_services.capture.onvif import streams_of

    with explained(origin):
        return streams_of(origin)


def packets(origin: Source, counts: FrameCounts) -> Generator[_Arriving]:
    """Until the stream ends. Raises `CameraDown`."""
    with explained(origin), checked(origin) if origin.kind == "stream" else nullcontext(None) as tls:
        yield from _packets(origin, tls, counts)


def _packets(origin: Source, tls: dict[str, str] | None, counts: FrameCounts) -> Iterator[_Arriving]:
    """An address that gives a single picture is asked again and again."""
    asked = time.monotonic()
    with opened(origin, tls) as (container, stream):
        decoder = Decoder(stream, counts)
        polled = origin.kind == "stream" and decoder.takes_pictures
        yield from ((decoder, packet) for packet in _read(container, stream, origin))
    answered = time.monotonic()
    while polled:
        time.sleep(max(0.0, asked + INTERVAL - time.monotonic()))
        asked = time.monotonic()
        try:
            with opened(origin, tls) as (container, stream):
                yield from ((decoder, packet) for packet in _read(container, stream, origin))
            answered = time.monotonic()
        except CameraDown as error:  # a busy camera fails a request now and then
            if isinstance(error, PasswordRefused) or time.monotonic() - answered > TIMEOUT:
                raise


def moments(camera: Camera) -> Generator[tuple[Decoder, Moment]]:
    """Every frame of one connection, for a caller that is in no hurry. Raises `CameraDown`."""
    origin = source(located(camera))
    with explained(origin), closing(packets(origin, FrameCounts())) as arriving:
        for decoder, packet in arriving:
            arrived = None if origin.kind == "file" else time.monotonic()
            yield from ((decoder, moment) for moment in decoder.feed(packet, arrived, needed=True, resting=False))


def _read(container: InputContainer, stream: VideoStream, origin: Source) -> Iterator["av.Packet[Any]"]:
    """A webcam's packets point into its buffers, which closing takes away. So none of them may outlive this call."""
    arriving = container.demux(stream)
    return filter(lambda packet: packet.size, map(_copy, arriving) if origin.kind == "webcam" else arriving)


def _copy(packet: "av.Packet[Any]") -> "av.Packet[Any]":
    copy = av.Packet(bytes(packet))
    copy.pts, copy.dts, copy.is_keyframe = packet.pts, packet.dts, packet.is_keyframe
    return copy
