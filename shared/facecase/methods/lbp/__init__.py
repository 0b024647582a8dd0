"""Local binary pattern histograms with hidden units left out (López-Sánchez, Corchado and González Arrieta)."""

from facecase.methods import Comparer, Describer, Index, Method, weights
from facecase.settings import Settings

EXTENT = (14.0, 16.0, 98.0, 100.0)
REFERENCE = "lbp-reference"


def method(settings: Settings) -> Method:
    options = settings.lbp

    def describer() -> Describer:
        from facecase.methods.lbp.describer import LbpDescriber

        return LbpDescriber(options)

    def index() -> Index:
        from facecase.methods.lbp.index import LbpIndex

        return LbpIndex(options)

    def comparer() -> Comparer:
        from facecase.methods.lbp.comparer import LbpComparer

        return LbpComparer(options)

    alignment = "refined" if options.refine else "detected"
    key = f"lbp-2-{options.descriptor}-{alignment}-{weights.checksum(REFERENCE)}"
    return Method(
        "lbp", key, EXTENT, least_width=40, least_people=20, describer=describer, index=index, comparer=comparer
    )
