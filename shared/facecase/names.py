"""People's names, refs and groups: which are allowed, which spellings are one, and how they are searched."""

import re
import unicodedata
from collections.abc import Iterable

from facecase.errors import Refused

LONGEST_NAME = 200
MOST_GROUPS = 100

_REORDERING = frozenset("\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069")
_UNSEEN = dict.fromkeys(map(ord, "\u00ad\u200b\u200e\u200f\u2060\ufeff"))
"""What pasted text carries along. Joiners are not here: Persian and Indic names need them."""

_BLANKS = frozenset("\u115f\u1160\u17b4\u17b5\u2800\u3164\uffa0\ufffc\U0001d159")
"""Unicode counts these as letters, marks or symbols, but they draw nothing."""

_SHAPING = frozenset("\u061c\u180e\u200c\u200d")
"""Invisible, but needed between the letters of Arabic, Mongolian, Persian and Indic names."""


def _is_control(character: str) -> bool:
    return character in _REORDERING or unicodedata.category(character) in ("Cc", "Cs", "Zl", "Zp")


def _is_invisible(character: str) -> bool:
    return character in _BLANKS or (unicodedata.category(character) == "Cf" and character not in _SHAPING)


def _draws_something(text: str) -> bool:
    return any(unicodedata.category(character)[0] in "LNPS" for character in text)


def clean_name(text: str, what: str = "name") -> str:
    """The name as it is stored: NFC, with single spaces. Raises `Refused` for what cannot be a name.

    Refs and groups follow the same rules. `what` is the word for the text in a refusal.
    """
    too_long = Refused(f"a {what} has at most {LONGEST_NAME} characters")
    if len(text) > 10 * LONGEST_NAME:
        raise too_long
    text = text.translate(_UNSEEN).strip()
    if any(map(_is_control, text)):
        raise Refused(f"a {what} must be UTF-8 text without control characters or line breaks")
    name = unicodedata.normalize("NFC", " ".join(text.split()))
    if len(name) > LONGEST_NAME:
        raise too_long
    if invisible := next(filter(_is_invisible, name), None):
        raise Refused(f"the {what} has an invisible character (U+{ord(invisible):04X}): type it again")
    if not _draws_something(name):
        raise Refused(f"the {what} is empty")
    return name


def made_visible(name: str) -> str:
    """A stored name with a mark for each invisible character, so that `clean_name` takes it."""
    name = "".join("\ufffd" if _is_invisible(each) else each for each in name.translate(_UNSEEN))
    return name if _draws_something(name) or not name.strip() else "\ufffd"


def clean_groups(groups: Iterable[str]) -> tuple[str, ...]:
    """Groups as they are stored: sorted, each once, and without empty ones. A comma parts two, as on the page."""
    cleaned = [clean_name(group, "group") for text in groups for group in text.split(",") if group.strip()]
    unique = {name_key(group): group for group in reversed(cleaned)}
    if len(unique) > MOST_GROUPS:
        raise Refused(f"a person has at most {MOST_GROUPS} groups")
    return tuple(unique[key] for key in sorted(unique))


def name_key(text: str) -> str:
    """Equal for spellings that differ only in Unicode form, letter case, spacing or the kind of apostrophe."""
    text = printable(" ".join(text.translate(_UNSEEN).split())).replace("’", "'")
    return unicodedata.normalize("NFC", unicodedata.normalize("NFD", text).casefold())


def search_words(text: str) -> list[str]:
    """The words of a search, for `has_words`."""
    return [word for word in re.split(r"[ ,_]", _unaccented(name_key(text))) if word]


def has_words(text: str, words: Iterable[str]) -> bool:
    """Whether a text holds all the words, in any order. Accents do not count, and Latin letters find any script."""
    spellings = _unaccented(name_key(text))
    if not spellings.isascii():
        from anyascii import anyascii

        spellings += " " + anyascii(text).lower()
    return all(word in spellings for word in words)


def _unaccented(text: str) -> str:
    if not text.isascii():
        text = "".join(each for each in unicodedata.normalize("NFKD", text) if not unicodedata.combining(each))
    return text.replace("'", "")


def printable(text: str, longest: int = 1000) -> str:
    """Any text made safe to store and to show on one line of a terminal."""
    if text.isprintable():
        return text[:longest]
    return "".join("\ufffd" if _is_control(character) else character for character in text[:longest])
