"""The base of every table in the config file."""

import msgspec


class Section(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A typo in a key is an error. `__post_init__` may raise `ValueError` to refuse a combination."""
