"""The `[retention]` and `[backup]` tables."""

from facecase.settings.section import Section


class Retention(Section, frozen=True):
    pass


class Backup(Section, frozen=True):
    pass
