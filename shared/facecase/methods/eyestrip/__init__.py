"""`eyestrip`: who it is from the eyes alone, after Patil, Kothari and Bhurchandi. See docs/eyestrip.md."""

from facecase.methods import Comparer, Describer, Index, Method, weights
from facecase.methods.eyestrip.strip import EXTENT
from facecase.settings import Settings

_VERSION = 1


def method(settings: Settings) -> Method:
    options = settings.eyestrip

    def describer() -> Describer:
        from facecase.methods.eyestrip.describer import StripDescriber

        return StripDescriber(options)

    def index() -> Index:
        from facecase.methods.eyestrip.index import StripIndex

        return StripIndex(options)

    def comparer() -> Comparer:
        from facecase.methods.eyestrip.comparer import StripComparer

        return StripComparer(options)

    key = f"eyestrip-{_VERSION}-{options.variant}-{weights.checksum('eyes', options.variant)}"
    return Method(
        "eyestrip", key, EXTENT, least_width=40, least_people=50, describer=describer, index=index, comparer=comparer
    )
