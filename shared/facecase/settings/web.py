"""The `[web]` table."""

from facecase.settings.section import Section


class Web(Section, frozen=True):
    pass
