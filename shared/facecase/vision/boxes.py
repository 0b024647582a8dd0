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
            box = enclosing([box, other])
        apart.append(box)
    return apart


def area(box: Box | None) -> int:
    return box[2] * box[3] if box else 0


def overlap(a: Box, b: Box) -> float:
    """The share of the smaller box that the other covers."""
    return area(common(a, b)) / max(1, min(area(a), area(b)))


def enclosing(boxes: Iterable[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*((x, y, x + width, y + height) for x, y, width, height in boxes), strict=True)
    return min(lefts), min(tops), max(rights) - min(lefts), max(bottoms) - min(tops)


def fitted(middle: Sequence[float], width: float, height: float, size: Sequence[int]) -> Box:
    """A box around `middle`, moved and cut as far as it must be to lie in a picture of `size`."""
    width, height = min(round(width), size[0]), min(round(height), size[1])
    left, top = round(middle[0] - width / 2), round(middle[1] - height / 2)
    return min(max(left, 0), size[0] - width), min(max(top, 0), size[1] - height), width, height


def centre(box: Sequence[float]) -> tuple[float, float]:
    return box[0] + box[2] / 2, box[1] + box[3] / 2
