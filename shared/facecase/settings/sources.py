"""What a camera's `url` means, and how to speak of it without giving its password away."""

import json
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal
from urllib.parse import quote, unquote

from facecase.errors import ConfigError
from facecase.settings.pipeline import Camera

_PORTS = {"rtsp": 554, "rtsps": 322, "onvif": 80, "http": 80, "https": 443, "rtmp": 1935, "rtmps": 443}
_URL = re.compile(r"(?P<scheme>[A-Za-z][A-Za-z0-9+.-]*)://(?P<rest>.*)", re.DOTALL)
_HOST = re.compile(r"(?P<host>(?P<name>\[[0-9A-Fa-f:.]+\]|[\w.-]+)(:(?P<port>\d{1,5}))?)(?P<path>[/?][^\x00-\x1f]*)?")
_WEBCAM = re.compile(r"\d{1,2}|/dev/(video\d+|v4l/.+)")
_UNSAFE_IN_LOGIN = re.compile(r"[\x00-\x20\x7f/?#%\[\]]")
_LONGEST_LOGIN = 127
"""Bytes. FFmpeg cuts an RTSP login off there, so no more is escaped than must be."""


@dataclass(frozen=True)
class Source:
    """`address` is for FFmpeg and may hold a password. `label` is safe to show."""

    kind: Literal["stream", "webcam", "file"]
    address: str = field(repr=False)
    label: str
    camera: Camera
    scheme: str = ""
    url_host: str = ""
    port: int = 0
    user: str = field(default="", repr=False)
    password: str = field(default="", repr=False)
    channel: int = 1
    """Which of an ONVIF recorder's cameras is meant."""

    @property
    def host(self) -> str:
        return self.url_host.strip("[]")

    @property
    def is_secure(self) -> bool:
        return self.scheme.endswith("s")


def source(camera: Camera, substream: bool = False) -> Source:
    """Raises `ConfigError` for a URL that cannot be right. No message repeats any of it."""
    text = ((camera.substream or "") if substream else camera.url).strip()
    if text.count("@") > 50:
        raise ConfigError("the URL has too many @: write rtsp://USER:PASSWORD@HOST:PORT/PATH")
    if url := _URL.fullmatch(text):
        scheme = url["scheme"].lower()
        if scheme == "file":
            return _file(unquote(url["rest"]), camera)
        if scheme not in _PORTS:
            raise ConfigError(f"the URL must begin with one of {', '.join(f'{each}://' for each in _PORTS)}")
        return _stream(scheme, url["rest"], camera)
    if _WEBCAM.fullmatch(text):
        return Source("webcam", text, f"webcam {text}", camera)
    return _file(text, camera)


def is_file(camera: Camera) -> bool:
    """It needs no password file, and refuses no URL."""
    text = camera.url.strip()
    return url["scheme"].lower() == "file" if (url := _URL.fullmatch(text)) else not _WEBCAM.fullmatch(text)


def _file(text: str, camera: Camera) -> Source:
    path = Path(text).expanduser()
    if re.search(r"[@=]|^(rtsp|rtmp|http|onvif)s?:", text, re.IGNORECASE) and not path.is_file():
        raise ConfigError("that is no file and no URL: write rtsp://USER:PASSWORD@HOST:PORT/PATH")
    return Source("file", f"file:{path}", str(path), camera)


def _stream(scheme: str, rest: str, camera: Camera) -> Source:
    login, place = _split_login(rest)
    if not (parts := _HOST.fullmatch(place)) or int(parts["port"] or 0) > 65535:
        raise ConfigError(f"the URL has no valid host and port: write {scheme}://USER:PASSWORD@HOST:PORT/PATH")
    user, _, password = (unquote(part) for part in login.partition(":"))
    user, password = camera.username or user, _password(camera) or password
    channel = re.fullmatch(r"(?:/([1-9][0-9]{0,2})?|/onvif/device_service)?", parts["path"] or "")
    if scheme == "onvif" and not channel:
        raise ConfigError("an ONVIF address has no path: write onvif://HOST:PORT, or onvif://HOST:PORT/2 for a channel")
    if scheme == "onvif" and password:
        user = user or "admin"
    if password and not user:
        raise ConfigError("there is a password but no username: add one")
    login = f"{_escaped(user).replace(':', '%3A')}:{_escaped(password)}" if user else ""
    if scheme.startswith(("rtsp", "onvif")) and len(login.encode()) > _LONGEST_LOGIN:
        rule = f"together they may have {_LONGEST_LOGIN - 1} bytes, and a space or any of / ? # % [ ] counts as three"
        raise ConfigError(f"the username and password are too long for RTSP: {rule}")
    address = f"{scheme}://{login}@{place}" if login else f"{scheme}://{place}"
    label, port = f"{scheme}://{parts['host']}", int(parts["port"] or _PORTS[scheme])  # paths hold passwords too
    number = int(channel[1] or 1) if channel else 1
    return Source("stream", address, label, camera, scheme, parts["name"], port, user, password, number)


def _escaped(text: str) -> str:
    return _UNSAFE_IN_LOGIN.sub(lambda found: quote(found[0], safe=""), text)


def _split_login(rest: str) -> tuple[str, str]:
    """People type passwords without escaping them, so the host follows the last `@` that is not plainly in the path."""
    login, _, place = rest.rpartition("@")
    after_host = re.match(r"([^:/]*|[\w-]+\.[\w.-]+:\d+)/", login)
    in_field = re.search(r"/.*\w=", login) and not re.match(r"[\w.-]+[:/]", place)
    if after_host or in_field:
        login = _split_login(login)[0]
    return login, rest.removeprefix(f"{login}@")


def _password(camera: Camera) -> str | None:
    if camera.password_file is None:
        return camera.password
    name = f"password_file {camera.password_file}"
    try:
        with Path(camera.password_file).open("rb") as file:
            content = file.read(4096)
        lines = content.decode(json.detect_encoding(content)).strip().splitlines()
    except OSError as error:
        raise ConfigError(f"{name} cannot be read: {error.strerror}") from None
    except UnicodeError:
        raise ConfigError(f"{name} is not UTF-8 text: save it again as UTF-8") from None
    if len(lines) != 1:
        raise ConfigError(f"{name} {'has several lines' if lines else 'is empty'}: it must hold the password alone")
    return lines[0]
