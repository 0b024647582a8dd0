"""How any message between processes is written: one byte of version, then MessagePack."""

from collections.abc import Callable
from typing import Any, TypeVar

import msgspec

VERSION = 2

T = TypeVar("T")

_PLAIN = msgspec.msgpack.Encoder()


class BadMessage(ValueError):
    """A message that no stage of this version sent."""


def pack(message: msgspec.Struct, encoder: msgspec.msgpack.Encoder = _PLAIN) -> bytearray:
    buffer = bytearray([VERSION])
    encoder.encode_into(message, buffer, 1)
    return buffer


def unpack(data: bytes | bytearray | memoryview, kind: type[T], hook: Callable[[type, Any], Any] | None = None) -> T:
    """Raises `BadMessage` for anything but a well-formed `kind`. `hook` makes the types that MessagePack lacks."""
    view = memoryview(data)
    if view[:1] != bytes([VERSION]):
        raise BadMessage("another version of the wire format: run the same facecase on every host")
    try:
        return msgspec.msgpack.decode(view[1:], type=kind, dec_hook=hook)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise BadMessage(str(error)[:200]) from None
