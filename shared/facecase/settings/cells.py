"""The `[cells]` table."""

from facecase.settings.section import Section


class Cells(Section, frozen=True):
    pass
