from urllib.parse import quote, unquote, urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st

from facecase import ConfigError
from facecase.settings.pipeline import Camera
from facecase.settings.sources import source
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


def test_a_password_file_may_end_in_a_line_break(tmp_path):
    (tmp_path / "secret").write_bytes(b"\xef\xbb\xbfp w\r\n")
    camera = Camera("rtsp://cam/", username="u", password_file=str(tmp_path / "secret"))
    assert source(camera).address == "rtsp://u:p%20w@cam/"


@given(st.lists(st.one_of(st.none(), st.floats(-1e6, 1e6)), max_size=30))
def test_live_time_goes_forward_in_small_steps_whatever_the_timestamps(stamps):
    clock, last = Clock(0.04), 0.0
    for number, stamp in enumerate(stamps):
        assert last <= (last := clock.tick(stamp, number * 0.04)) <= number * 2.05
