from urllib.parse import quote, unquote, urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st

from facecase import ConfigError
from facecase.settings.loading import load_settings
from facecase.settings.pipeline import Camera
from facecase.settings.sources import source
from facecase.tracking.scope import Scope
from facecase_services.capture.decoder import Clock

passwords = st.text(st.sampled_from("ab1 @:/?#%&=[]\\é"), min_size=1, max_size=10)


@given(passwords)
def test_a_password_arrives_whole_however_it_is_given(password):
    cameras = [
        Camera("rtsp://cam.local:554/a?b=c", username="admin", password=password),
        Camera(f"rtsp://admin:{quote(password, safe='')}@cam.local:554/a?b=c"),
        Camera(f"rtsp://admin:{password.replace('%', '%25')}@cam.local:554/a?b=c"),
    ]
    for origin in map(source, cameras):
        url = urlsplit(origin.address)
        assert (unquote(url.password), url.hostname, url.path, url.query) == (password, "cam.local", "/a", "b=c")
        assert origin.label == "rtsp://cam.local:554"


@pytest.mark.parametrize(
    "rest",
    ["cam/live@2", "10.0.0.2:554/live@2", "[::1]:554/live", "cam:554/s?password=top@secret", "u:p@cam/s?key=a@secret"],
)
def test_an_at_sign_in_the_path_is_no_login(rest):
    origin = source(Camera(f"rtsp://{rest}"))
    assert origin.address == f"rtsp://{rest}" and "secret" not in origin.label


@pytest.mark.parametrize(
    "url",
    [
        "rtsp:/admin:canary@cam/live",
        "admin:canary@cam/live",
        "rstp://admin:canary@cam/live",
        "rtsp://admin:canary",
        "rtsp://admin:canary@cam:99999/",
        "rtsp://admin:canary@/live",
        "cam/user=admin&password=canary",
    ],
)
def test_a_mistyped_url_is_refused_without_repeating_it(url):
    with pytest.raises(ConfigError, match="rtsp://") as refusal:
        source(Camera(url))
    assert "canary" not in str(refusal.value)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("text", ["p wé", "p wé\r\n", "p wé \n", "\n\tp wé\n\n", "p wé\u00a0\n \n"])
def test_a_password_file_is_read_as_editors_save_it(tmp_path, text, encoding):
    (tmp_path / "secret").write_bytes(text.encode(encoding))
    camera = Camera("rtsp://cam/", username="u", password_file=str(tmp_path / "secret"))
    assert source(camera).address == "rtsp://u:p%20wé@cam/"


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b" \n", "is empty"), (b"admin\ncanary\n", "several lines"), (b"canary\xe9", "not UTF-8"), (None, "No such file")],
)
def test_a_password_file_that_cannot_be_right_says_why(tmp_path, content, cause):
    if content:
        (tmp_path / "secret").write_bytes(content)
    with pytest.raises(ConfigError, match=cause) as refusal:
        source(Camera("rtsp://cam/", username="u", password_file=str(tmp_path / "secret")))
    assert "canary" not in str(refusal.value).replace(str(tmp_path), "")


def test_a_login_that_ffmpeg_would_cut_off_is_refused():
    assert source(Camera("rtsp://cam/", "admin", "#" * 40 + "x"))
    with pytest.raises(ConfigError, match="too long"):
        source(Camera("rtsp://cam/", "admin", "#" * 40 + "xx"))


@pytest.mark.parametrize(
    ("setting", "words"),
    [
        ("rotate = 45", "rotate must be one of 0, 90, 180, 270"),
        ('aspect = "16/9"', 'write aspect as "16:9"'),
        ('aspect = "16:0"', "write aspect"),
        ('size = "720p"', "write size"),
        ('transport = "http"', "must be one of tcp, udp"),
        ('fingerprint = "ab:cd"', "64 hexadecimal digits"),
        ('zones = {"" = [[0, 0], [1, 0], [1, 1]]}', "a zone's name"),
        ("zones = {till = [[0, 0], [1, 0]]}", "zones.*length >= 3"),
    ],
)
def test_a_wrong_camera_setting_is_named(tmp_path, setting, words):
    (tmp_path / "site.toml").write_text(f'[cameras.door]\nurl = "rtsp://cam/"\n{setting}')
    with pytest.raises(ConfigError, match=words):
        load_settings(tmp_path / "site.toml")


def test_zones_have_names_or_none(tmp_path):
    left, low = "[[0, 0], [0.5, 0], [0.5, 1], [0, 1]]", "[[0, 0.5], [1, 0.5], [1, 1], [0, 1]]"
    (tmp_path / "site.toml").write_text(
        f'[cameras.a]\nurl = "0"\nzones = {{"Front step" = {left}, till = {low}}}\n'
        f'[cameras.b]\nurl = "1"\nzones = [{left}, {low}]'
    )
    named, unnamed = (Scope((100, 100), each.zones) for each in load_settings(tmp_path / "site.toml").cameras.values())
    points = (10, 10), (10, 90), (90, 90), (90, 10)
    assert [named.zones_at(*point) for point in points] == [["Front step"], ["Front step", "till"], ["till"], []]
    assert not any(unnamed.zones_at(*point) for point in points)
    for scope in (named, unnamed):
        assert [scope.includes(*point) for point in points] == [True, True, True, False]
        assert scope.mask(100, 100)[[10, 90, 10], [10, 90, 90]].tolist() == [255, 255, 0]


@given(st.lists(st.one_of(st.none(), st.floats(-1e6, 1e6)), max_size=30))
def test_live_time_goes_forward_in_small_steps_whatever_the_timestamps(stamps):
    clock, last = Clock(0.04), 0.0
    for number, stamp in enumerate(stamps):
        assert last <= (last := clock.tick(stamp, number * 0.04)) <= number * 2.05
