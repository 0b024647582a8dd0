"""What a camera's `url` means, and how to speak of it without giving its password away."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal
from urllib.parse import quote, unquote

from facecase.errors import ConfigError
from facecase.settings.pipeline import Camera

_SCHEMES = ("rtsp", "rtsps", "http", "https", "rtmp", "rtmps")
_URL = re.compile(r"(?P<scheme>[A-Za-z][A-Za-z0-9+.-]*)://(?P<rest>.*)", re.DOTALL)
_HOST = re.compile(r"(?P<host>(\[[0-9A-Fa-f:.]+\]|[\w.-]+)(:(?P<port>\d{1,5}))?)(?P<path>[/?][^\x00-\x1f]*)?")
_WEBCAM = re.compile(r"\d{1,2}|/dev/(video\d+|v4l/.+)")


@dataclass(frozen=True)
class Source:
    """`address` is for FFmpeg and may hold a password. `label` is safe to show."""

    kind: Literal["stream", "webcam", "file"]
    address: str = field(repr=False)
    label: str


def source(camera: Camera, substream: bool = False) -> Source:
    """Raises `ConfigError` for a URL that cannot be right. No message repeats any of it."""
    text = ((camera.substream or "") if substream else camera.url).strip()
    if text.count("@") > 50:
        raise ConfigError("the URL has too many @: write rtsp://USER:PASSWORD@HOST:PORT/PATH")
    if url := _URL.fullmatch(text):
        scheme = url["scheme"].lower()
        if scheme == "file":
            return _file(unquote(url["rest"]))
        if scheme not in _SCHEMES:
            raise ConfigError(f"the URL must begin with one of {', '.join(f'{each}://' for each in _SCHEMES)}")
        return _stream(scheme, url["rest"], camera)
    if _WEBCAM.fullmatch(text):
        return Source("webcam", text, f"webcam {text}")
    return _file(text)


def is_file(camera: Camera) -> bool:
    """It needs no password file, and refuses no URL."""
    text = camera.url.strip()
    return url["scheme"].lower() == "file" if (url := _URL.fullmatch(text)) else not _WEBCAM.fullmatch(text)


def _file(text: str) -> Source:
    path = Path(text).expanduser()
    if re.search(r"[@=]|^(rtsp|rtmp|http)s?:", text, re.IGNORECASE) and not path.is_file():
        raise ConfigError("that is no file and no URL: write rtsp://USER:PASSWORD@HOST:PORT/PATH")
    return Source("file", f"file:{path}", str(path))


def _stream(scheme: str, rest: str, camera: Camera) -> Source:
    login, place = _split_login(rest)
    if not (parts := _HOST.fullmatch(place)) or int(parts["port"] or 0) > 65535:
        raise ConfigError(f"the URL has no valid host and port: write {scheme}://USER:PASSWORD@HOST:PORT/PATH")
    user, _, password = (unquote(part) for part in login.partition(":"))
    user, password = camera.username or user, _password(camera) or password
    if password and not user:
        raise ConfigError("there is a password but no username: add one")
    login = f"{quote(user, safe='')}:{quote(password, safe='')}@" if user else ""
    return Source("stream", f"{scheme}://{login}{place}", f"{scheme}://{parts['host']}")  # paths hold passwords too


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
    try:
        return Path(camera.password_file).read_text(encoding="utf-8-sig").rstrip("\r\n")
    except (OSError, UnicodeError):
        raise ConfigError(f"password_file {camera.password_file} cannot be read as text") from None
