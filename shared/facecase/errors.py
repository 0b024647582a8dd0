"""Errors that a user can act on. Each message is one line that names the cause and the remedy."""


class FacecaseError(Exception):
    """The base of all errors that facecase raises on purpose."""

    exit_code = 3


class Refused(FacecaseError):
    """One input cannot be used: a photo, a name, a review, an archive."""

    exit_code = 1


class Doubtful(Refused):
    """A face is probably the wrong one to keep. Someone who is sure may overrule this, with `force`."""


class ConfigError(FacecaseError):
    """An option or a setting is wrong."""

    exit_code = 2


class Unavailable(FacecaseError):
    """Something that the work needs is missing: a model, Redis, a port, room on the disk."""
