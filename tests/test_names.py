import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from facecase.errors import Refused
from facecase.names import clean_name, made_visible, name_key, printable


@pytest.mark.parametrize("name", ["Zoë O'Neil", "김민준", "a/b+#", "<script>", "علی\u200cرضا", "007"])
def test_names_are_kept_as_typed(name):
    assert clean_name(name) == clean_name(unicodedata.normalize("NFD", f"\ufeff {name}\r\n")) == name


@pytest.mark.parametrize(
    ("one", "other"),
    [("Zoë O'Neil", "ZOE\u0308  o’neil"), ("Straße", "STRASSE"), ("김민준", unicodedata.normalize("NFD", "김민준"))],
)
def test_spellings_of_one_name_share_a_key(one, other):
    assert name_key(one) == name_key(other)


def test_accents_tell_names_apart():
    assert name_key("Zoë") != name_key("Zoe")


@pytest.mark.parametrize("text", ["", " \u200b", "a\nb", "a\0b", "\x1b[2J", "a\u202eb", "caf\udce9", "x" * 201])
def test_what_cannot_be_a_name_is_refused(text):
    with pytest.raises(Refused):
        clean_name(text)


@pytest.mark.parametrize("text", ["\u3164", "Ada\u3164", "\u2800", "\uffa0 \u115f", "\u2063", "\ufe0f", "A\U000e0041"])
def test_an_invisible_name_is_refused_but_a_stored_one_can_be_imported(text):
    with pytest.raises(Refused, match=r"invisible|empty"):
        clean_name(text)
    assert "\ufffd" in clean_name(made_visible(text))


@given(st.text(st.characters(codec=None)))
def test_cleaning_is_final_and_keeps_the_key(text):
    assert "\0" not in name_key(text)
    assert "\n" not in printable(text).encode().decode()
    try:
        name = clean_name(text)
    except Refused:
        return
    assert clean_name(name) == name
    assert name_key(name) == name_key(text)
