"""The `[cells]` table."""

from facecase.settings.section import Section


class Cells(Section, frozen=True):
    """`model` is an ArcFace-style ONNX file to use in place of SFace, and `calibration` what was measured of it."""

    model: str | None = None
    calibration: str | None = None
