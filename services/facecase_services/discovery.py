"""Finds the ONVIF cameras on the local network, by WS-Discovery. Nothing calls it but on the user's request."""

import contextlib
from urllib.parse import unquote, urlsplit

import msgspec

from facecase.errors import Unavailable
from facecase.names import printable

_CAMERA_TYPE = "http://www.onvif.org/ver10/network/wsdl", "NetworkVideoTransmitter"


class FoundCamera(msgspec.Struct, frozen=True):
    """`name` and `model` are what the camera says of itself."""

    url: str
    name: str | None
    model: str | None


def discover(seconds: float) -> list[FoundCamera]:
    from wsdiscovery import QName
    from wsdiscovery.discovery import ThreadedWSDiscovery

    search = ThreadedWSDiscovery(ttl=1, relates_to=True)
    try:
        search.start()
    except OSError as error:
        raise Unavailable(f"cannot search for cameras on UDP port 3702: {error.strerror}") from None
    try:
        services = search.searchServices(types=[QName(*_CAMERA_TYPE)], timeout=seconds)
    finally:
        search.stop()
    found = {}
    for service in services:
        scopes = [scope.getValue() for scope in service.getScopes()]
        if url := _url(service.getXAddrs()):
            found[url] = FoundCamera(url, _scope(scopes, "name"), _scope(scopes, "hardware"))
    return sorted(found.values(), key=lambda camera: (len(camera.url), camera.url))


def _url(addresses: list[str]) -> str | None:
    """Cameras list several addresses. Those that hold on one cable only are the last resort."""
    places = []
    for address in addresses:
        with contextlib.suppress(ValueError):
            url = urlsplit(address)
            if url.scheme == "http" and (host := printable(url.hostname or "", 253)):
                port = "" if url.port in (None, 80) else f":{url.port}"
                place = f"[{host}]{port}" if ":" in host else f"{host}{port}"
                places.append((host.startswith(("169.254.", "fe80:")), ":" in host, place))
    return f"onvif://{min(places)[2]}" if places else None


def _scope(scopes: list[str], kind: str) -> str | None:
    prefix = f"onvif://www.onvif.org/{kind}/"
    return next(
        (printable(unquote(each.removeprefix(prefix)), 100) for each in scopes if each.startswith(prefix)), None
    )
