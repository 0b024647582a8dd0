"""The `[eyestrip]` table."""

from facecase.settings.section import Section


class EyeStrip(Section, frozen=True):
    pass
