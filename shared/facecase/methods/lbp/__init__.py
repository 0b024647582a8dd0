"""Local binary pattern histograms with hidden units left out (López-Sánchez, Corchado and González Arrieta)."""

import zlib
from pathlib import Path

from facecase.methods import Describer, Index, Method
from facecase.settings import Settings

EXTENT = (14.0, 16.0, 98.0, 100.0)
REFERENCE = Path(__file__).with_name("reference.npz")


def method(settings: Settings) -> Method:
    options = settings.lbp

    def describer() -> Describer:
        from facecase.methods.lbp.describer import LbpDescriber

        return LbpDescriber(options)

    def index() -> Index:
        from facecase.methods.lbp.index import LbpIndex

        return LbpIndex(options)

    alignment = "refined" if options.refine else "detected"
    key = f"lbp-1-{options.descriptor}-{alignment}-{zlib.crc32(REFERENCE.read_bytes()):08x}"
    return Method("lbp", key, EXTENT, least_width=40, least_people=20, describer=describer, index=index)
