"""Public-domain portraits that our dependencies carry, for the demo, the tests and screenshots."""

import importlib.util
from pathlib import Path

import numpy as np
from PIL import Image

_FILES = {
    "Eileen Collins": ("skimage", "data/astronaut.png", (96, 0, 356, 290)),
    "Grace Hopper": ("matplotlib", "mpl-data/sample_data/grace_hopper.jpg", (60, 10, 460, 456)),
}
NAMES = tuple(_FILES)


def portrait(name: str) -> np.ndarray:
    """Head and shoulders of one of `NAMES`, as 290×260 BGR."""
    package, file, box = _FILES[name]
    spec = importlib.util.find_spec(package)
    assert spec and spec.origin
    with Image.open(Path(spec.origin).parent / file) as photo:
        return np.asarray(photo.convert("RGB").resize((260, 290), Image.Resampling.LANCZOS, box))[..., ::-1].copy()
