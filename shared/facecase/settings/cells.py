"""The `[cells]` table."""

from facecase.settings.section import Section


class Cells(Section, frozen=True):
    """`model` is an ArcFace-style ONNX file to use in place of SFace. `calibration` is what `facecase calibrate` wrote."""

    model: str | None = None
    calibration: str | None = None
