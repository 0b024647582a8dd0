"""People's names: which are allowed, and which spellings are one name."""

import unicodedata

from facecase.errors import Refused

LONGEST_NAME = 200

_REORDERING = frozenset("\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069")
_UNSEEN = dict.fromkeys(map(ord, "\u00ad\u200b\u200e\u200f\u2060\ufeff"))
"""What pasted text carries along. Joiners are not here: Persian and Indic names need them."""


def _is_control(character: str) -> bool:
    return character in _REORDERING or unicodedata.category(character) in ("Cc", "Cs", "Zl", "Zp")


def clean_name(text: str) -> str:
    """The name as it is stored: NFC, with single spaces. Raises `Refused` for what cannot be a name."""
    too_long = Refused(f"a name has at most {LONGEST_NAME} characters")
    if len(text) > 10 * LONGEST_NAME:
        raise too_long
    text = text.translate(_UNSEEN).strip()
    if any(map(_is_control, text)):
        raise Refused("a name must be UTF-8 text without control characters or line breaks")
    name = unicodedata.normalize("NFC", " ".join(text.split()))
    if len(name) > LONGEST_NAME:
        raise too_long
    if not name.strip("\u200c\u200d "):
        raise Refused("the name is empty")
    return name


def name_key(text: str) -> str:
    """Equal for spellings that differ only in Unicode form, letter case, spacing or the kind of apostrophe."""
    text = printable(" ".join(text.translate(_UNSEEN).split())).replace("’", "'")
    return unicodedata.normalize("NFC", unicodedata.normalize("NFD", text).casefold())


def printable(text: str, longest: int = 1000) -> str:
    """Any text made safe to store and to show on one line of a terminal."""
    if text.isprintable():
        return text[:longest]
    return "".join("\ufffd" if _is_control(character) else character for character in text[:longest])
