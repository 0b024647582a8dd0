"""Asks an ONVIF camera for the addresses of its streams."""

import functools
import re
import threading
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import onvif
import requests
import zeep
from msgspec.structs import replace
from onvif.client import UsernameDigestTokenDtDiff
from onvif.settings import DEFAULT_SETTINGS
from onvif.transport import ASYNC_TRANSPORT
from zeep.exceptions import Error, Fault, TransportError
from zeep.wsdl import Document

from facecase.names import printable
from facecase.settings.pipeline import Camera
from facecase.settings.sources import Source
from facecase_services.capture.failures import CameraDown, refused
from facecase_services.capture.network import TIMEOUT, reach

_SERVICES = {
    "devicemgmt": "{http://www.onvif.org/ver10/device/wsdl}DeviceBinding",
    "media": "{http://www.onvif.org/ver10/media/wsdl}MediaBinding",
}
_OVER_RTSP = {"Stream": "RTP-Unicast", "Transport": {"Protocol": "RTSP"}}
_NARROWEST_SUBSTREAM = 320
_ABOUT_THE_LOGIN = re.compile("not ?authorized|wssecurity", re.IGNORECASE)

_parsing = threading.Lock()


def streams_of(origin: Source) -> Camera:
    """The same camera, with its largest stream as `url` and, if it has one, a small one as `substream`."""
    reach(origin).close()
    try:
        with requests.Session() as session:
            session.trust_env, session.max_redirects = False, 0
            media = _Device(origin, session).media()
            main, small = _choose(media.GetProfiles(), origin)
            url = _address(media, main, origin)
            substream = origin.camera.substream or (small and _address(media, small, origin))
    except Fault as fault:
        reason = " ".join(str(fault.message).split())
        if _ABOUT_THE_LOGIN.search(" ".join([reason, *map(str, fault.subcodes or ())])):
            raise refused(origin) from None
        raise CameraDown(f"{origin.label} turns ONVIF requests down: {printable(reason, 200)}") from None
    except requests.Timeout:
        raise CameraDown(f"{origin.label} accepts the connection but does not answer: check the port") from None
    except (Error, requests.RequestException, AttributeError, TypeError, ValueError) as error:
        if isinstance(error, TransportError) and error.status_code in (401, 403):
            raise refused(origin) from None
        advice = "switch ONVIF on in its settings, and take the port from `facecase discover`"
        raise CameraDown(f"{origin.label} does not speak ONVIF: {advice}") from None
    login = {"username": origin.user or None, "password": origin.password or None, "password_file": None}
    return replace(origin.camera, url=url, substream=substream, **login)


class _Device:
    """Cameras behind a router give addresses that only they can reach, so only the paths are taken from them."""

    def __init__(self, origin: Source, session: requests.Session) -> None:
        self._origin, self._session = origin, session

    def media(self) -> Any:
        """Signs in both ways that the specification knows: in the message, and by HTTP Digest if that is asked for."""
        origin, token = self._origin, None
        if origin.user:
            token = UsernameDigestTokenDtDiff(origin.user, origin.password, self._clock_offset(), use_digest=True)
            self._session.auth = requests.auth.HTTPDigestAuth(origin.user, origin.password)
        capabilities = self._service("devicemgmt", token).GetCapabilities(Category="All")
        return self._service("media", token, urlsplit(capabilities.Media.XAddr.strip()).path)

    def _clock_offset(self) -> timedelta:
        """A camera refuses a message whose time is not its own, and many have no clock set."""
        try:
            now = self._service("devicemgmt", None).GetSystemDateAndTime().UTCDateTime
            day, time = now.Date, now.Time
            theirs = datetime(day.Year, day.Month, day.Day, time.Hour, time.Minute, time.Second, tzinfo=UTC)
        except (Error, AttributeError, TypeError, ValueError):  # some tell the time only to those signed in
            return timedelta()
        return theirs - datetime.now(UTC)

    def _service(self, name: str, token: object, path: str = "/onvif/device_service") -> Any:
        transport = zeep.Transport(operation_timeout=2 * TIMEOUT, session=self._session)
        with _parsing:
            description = _description(name)
        client = zeep.Client(description, token, transport, settings=DEFAULT_SETTINGS)
        address = f"http://{self._origin.url_host}:{self._origin.port}/{path.lstrip('/')}"
        return client.create_service(_SERVICES[name], address)


@functools.cache
def _description(name: str) -> Document:
    """Read from the files that the library carries, by a transport that fetches nothing."""
    path = Path(onvif.__file__).with_name("wsdl") / f"{name}.wsdl"
    return Document(str(path), ASYNC_TRANSPORT, settings=DEFAULT_SETTINGS)


def _choose(profiles: list[Any], origin: Source) -> tuple[Any, Any]:
    """A recorder has a video source for each channel. Profiles that state no size are taken in their order."""
    channels: dict[str, list[Any]] = {}
    for profile in profiles:
        if profile.VideoSourceConfiguration:
            channels.setdefault(profile.VideoSourceConfiguration.SourceToken, []).append(profile)
    if origin.channel > len(channels):
        raise CameraDown(f"{origin.label} has no channel {origin.channel}: it offers {len(channels)}")
    profiles = list(channels.values())[origin.channel - 1]
    first_has_no_size = not _width(profiles[0])
    main = profiles[0] if first_has_no_size else max(profiles, key=lambda each: (not _is_jpeg(each), _width(each)))
    widest = 1280 if first_has_no_size else _width(main) / 2
    small = [each for each in profiles if _NARROWEST_SUBSTREAM <= _width(each) <= widest]
    return main, min(small, key=lambda each: (_is_jpeg(each), _width(each)), default=None)


def _width(profile: Any) -> int:
    encoder = profile.VideoEncoderConfiguration
    return encoder.Resolution.Width if encoder and encoder.Resolution else 0


def _is_jpeg(profile: Any) -> bool:
    return bool(profile.VideoEncoderConfiguration) and profile.VideoEncoderConfiguration.Encoding == "JPEG"


def _address(media: Any, profile: Any, origin: Source) -> str:
    """On the host that was asked, so that no answer can send the password elsewhere."""
    given = urlsplit(media.GetStreamUri(StreamSetup=_OVER_RTSP, ProfileToken=profile.token).Uri.strip())
    if given.scheme not in ("rtsp", "rtsps"):
        raise CameraDown(f"{origin.label} offers no RTSP stream: switch RTSP on in its settings")
    return given._replace(netloc=origin.url_host + (f":{given.port}" if given.port else "")).geturl()
