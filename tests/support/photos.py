import cv2
import numpy as np

from facecase.synthetic.portraits import portrait


def scene(size, people):
    """A grey picture of `size` (width, height) with a portrait for each (name, scale, left, top)."""
    image = np.full((*size[::-1], 3), 128, np.uint8)
    for name, scale, left, top in people:
        patch = cv2.resize(portrait(name), None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        image[top : top + patch.shape[0], left : left + patch.shape[1]] = patch
    return image
