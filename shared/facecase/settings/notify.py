"""The `[mqtt]` and `[[webhooks]]` tables."""

from facecase.settings.section import Section


class Mqtt(Section, frozen=True):
    pass


class Webhook(Section, frozen=True):
    pass
