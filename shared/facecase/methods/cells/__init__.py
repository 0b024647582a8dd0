"""The default method: a face is the 7×7 cells of a recognition network, and hidden cells count for less.

See docs/model-card.md.
"""

import hashlib
from functools import partial

from facecase.errors import ConfigError
from facecase.methods import Comparer, Describer, Index, Method
from facecase.methods.cells import calibration, description, shipped
from facecase.settings import Settings

LEAST_WIDTH = 24.0
LEAST_PEOPLE = 400
_EXTENT = (0, 0, 112, 112)


def method(settings: Settings) -> Method:
    if settings.cells.model and not settings.cells.calibration:
        raise ConfigError(
            "cells.model needs cells.calibration, or strangers would get names: write one with `facecase calibrate`"
        )
    fitted = calibration.load(settings.cells.calibration or shipped.CALIBRATION)

    def describer() -> Describer:
        from facecase.methods.cells.describer import CellDescriber, load_network

        network = load_network(settings, fitted.bytes_in)
        if network.key != fitted.network:
            raise ConfigError("cells.calibration was written for another model: run `facecase calibrate` again")
        return CellDescriber(network, fitted.means, fitted.bias, fitted.usual_norm)

    def index() -> Index:
        from facecase.methods.cells.index import CellIndex

        return CellIndex(fitted)

    def comparer() -> Comparer:
        from facecase.methods.cells.comparer import CellComparer

        return CellComparer(fitted)

    centring = fitted.means.tobytes() + fitted.bias.tobytes()
    key = hashlib.sha256(f"{shipped.version()} {fitted.usual_norm}".encode() + centring).hexdigest()[:12]
    sketch = partial(description.sketch, length=fitted.means.shape[1])
    return Method("cells", f"cells-{key}", _EXTENT, LEAST_WIDTH, LEAST_PEOPLE, describer, index, comparer, sketch)
