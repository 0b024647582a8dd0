"""The `[lbp]` table."""

from facecase.settings.section import Section


class Lbp(Section, frozen=True):
    pass
