"""Arithmetic on boxes: x, y, width and height."""

from collections.abc import Iterable, Sequence

from facecase.events import Box


def grown(box: Sequence[float], margin: float) -> Box:
    x, y, width, height = box
    return round(x - margin), round(y - margin), round(width + 2 * margin), round(height + 2 * margin)


def common(a: Box, b: Box) -> Box | None:
    """The part that two boxes share."""
    left, top = max(a[0], b[0]), max(a[1], b[1])
    width, height = min(a[0] + a[2], b[0] + b[2]) - left, min(a[1] + a[3], b[1] + b[3]) - top
    return (left, top, width, height) if width > 0 and height > 0 else None


def holds(outer: Box, inner: Box) -> bool:
    return common(outer, inner) == inner


def merged(boxes: Iterable[Box]) -> list[Box]:
    """Boxes that cover the given ones and do not overlap."""
    apart: list[Box] = []
    for box in boxes:
        while other := next((other for other in apart if common(box, other)), None):
            apart.remove(other)
            left, top = min(box[0], other[0]), min(box[1], other[1])
            right, bottom = max(box[0] + box[2], other[0] + other[2]), max(box[1] + box[3], other[1] + other[3])
            box = left, top, right - left, bottom - top
        apart.append(box)
    return apart
