import json
import stat
import sys

import pytest
from msgspec.structs import replace

from facecase.errors import ConfigError
from facecase.settings.web import Web
from facecase_services.web.address import announce, listen_address
from facecase_services.web.tokens import Holder, Tokens


def test_the_owners_token_is_made_once_and_kept_private(cli, settings):
    token = cli("token").stdout.strip()
    assert len(token) >= 32
    assert cli("token", "--link").stdout.strip() == f"http://127.0.0.1:8570/sign-in#{token}"
    assert stat.S_IMODE((settings.data_folder / "token").stat().st_mode) == 0o600
    assert stat.S_IMODE(settings.data_folder.stat().st_mode) == 0o700
    cli("token", "--revoke", "owner")
    assert Tokens(settings).holder(token) is None
    assert cli("token", env={"FACECASE_TOKEN": "mine\n"}).stdout == "mine\n"


def test_a_named_token_is_kept_only_as_a_digest(cli, settings):
    token = cli("token", "--add", "Zoë O'Neil", "--read-only").stdout.strip()
    assert Tokens(settings).holder(token) == Holder("Zoë O'Neil", read_only=True)
    files = [path for path in settings.data_folder.rglob("*") if path.is_file()]
    assert not any(token in path.name or token in path.read_text() for path in files)
    listed = [json.loads(line)["name"] for line in cli("token", "--list", "--json").stdout.splitlines()]
    assert listed == ["owner", "Zoë O'Neil"]
    assert "already" in cli("token", "--add", "OWNER", code=1).stderr
    assert "name" in cli("token", "--add", "a\x1b[2J", code=2).stderr
    cli("token", "--revoke", "zoë o'neil")
    assert Tokens(settings).holder(token) is None


def test_an_emptied_token_file_lets_nobody_in(cli, settings):
    cli("token")
    (settings.data_folder / "token").write_text("\n")
    assert "is empty" in cli("token", code=3).stderr


@pytest.mark.parametrize("terminal", [True, False])
def test_only_a_terminal_is_shown_the_token(settings, monkeypatch, terminal):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    assert (Tokens(settings).owner in announce(settings)) == terminal


@pytest.mark.parametrize("http", ["8570", "localhost", ":8570", "a:0", "a:99999", "a:b", "http://a:1", "u@a:1", "[:1"])
def test_a_malformed_address_is_refused(settings, http):
    with pytest.raises(ConfigError, match="HOST:PORT"):
        listen_address(replace(settings, http=http))


def test_other_addresses_get_tls_and_need_a_long_token(settings, monkeypatch):
    assert listen_address(replace(settings, http="[::1]:80")).url == "http://[::1]:80"
    exposed = replace(settings, http="0.0.0.0:8570")
    assert listen_address(exposed).tls
    assert not listen_address(replace(exposed, web=Web(plain_http=True))).tls
    monkeypatch.setenv("FACECASE_TOKEN", "short")
    assert not listen_address(settings).tls
    with pytest.raises(ConfigError, match="16 characters"):
        listen_address(exposed)
