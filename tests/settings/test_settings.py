import pytest

from facecase import ConfigError
from facecase.settings.loading import load_settings

DOOR = '[cameras.door]\nurl = "rtsp://cam/live"\n'


@pytest.fixture
def load(tmp_path):
    def read(text, encoding="utf-8", **options):
        (tmp_path / "site.toml").write_bytes(text.encode(encoding))
        return load_settings(tmp_path / "site.toml", **options)

    return read


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("strange_rate = 0.01", "no setting 'strange_rate'. Did you mean stranger_rate"),
        (DOOR + 'pasword = "canary"', "no setting 'cameras.door.pasword'. Did you mean password"),
        (DOOR + "password = canary", "not valid TOML.*line 3"),
        (DOOR + "password = 12345", "cameras.door.password.*text in quotes"),
        (DOOR + "zones = [[[0, 0], [1920, 0], [1920, 1080]]]", "cameras.door.zones.*<= 1"),
        ("[cameras.door]\n", "cameras.door.*url"),
        ('[cameras."front door"]\nurl = "x"', "only letters, digits"),
        ('[[cameras]]\nurl = "x"', r"write \[cameras.NAME\]"),
        ('method = "LBP"', "one of cells, eyestrip, lbp"),
        ("stranger_rate = 5", "stranger_rate.*<= 0.5"),
        ("stranger_rate = nan", "stranger_rate"),
        pytest.param("a = " + "[" * 100_000, "not valid TOML", id="nested"),
        pytest.param("stranger_rate = " + "1" * 5000, "thousands of digits", id="long number"),
        pytest.param("stranger_rate = 0x" + "1" * 5000, "stranger_rate", id="long hexadecimal number"),
        pytest.param("a." * 20_000 + "a = 1", "more than 20 parts", id="dotted key"),
        pytest.param("[" + '"a" . ' * 20_000 + "a]", "more than 20 parts", id="dotted table"),
        pytest.param("a = {b = 1, " + "'a'." * 20_000 + "a = 1}", "more than 20 parts", id="dotted inline key"),
    ],
)
def test_a_mistake_is_named(load, text, message):
    with pytest.raises(ConfigError, match=message) as refusal:
        load(text)
    assert "site.toml" in str(refusal.value) and "canary" not in str(refusal.value)


def test_a_file_from_notepad_reads_the_same_or_says_why_not(load):
    assert load(DOOR.replace("\n", "\r\n"), "utf-8-sig") == load(DOOR)
    with pytest.raises(ConfigError, match="save it again as UTF-8"):
        load(DOOR, "utf-16")


def test_options_beat_the_environment_which_beats_the_file(load, monkeypatch):
    assert load('method = "lbp"').method == "lbp"
    monkeypatch.setenv("FACECASE_METHOD", "eyestrip")
    assert load('method = "lbp"').method == "eyestrip"
    assert load('method = "lbp"', method="cells").method == "cells"


def test_paths_are_relative_to_the_file(load, tmp_path):
    settings = load(f'data = "base"\n{DOOR}password_file = "secret"')
    assert (settings.data, settings.cameras["door"].password_file) == (str(tmp_path / "base"), str(tmp_path / "secret"))
