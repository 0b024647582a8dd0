"""An ONVIF camera: its device and media services, its two RTSP streams, and its answer to WS-Discovery.

Run as a program, it is the camera of a network namespace: python -m tests.support.onvif ADDRESS PASSWORD CLIP.
"""

import base64
import hashlib
import socket
import sys
import uuid
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime, timedelta
from xml.etree import ElementTree

from facecase_services.demo.rtsp import Recording
from tests.support.cameras import Quiet, RtspCamera, admits, guarded, http_server

_ENVELOPE = """<?xml version="1.0" encoding="UTF-8"?>
<env:Envelope xmlns:env="http://www.w3.org/2003/05/soap-envelope" xmlns:tt="http://www.onvif.org/ver10/schema"
 xmlns:tds="http://www.onvif.org/ver10/device/wsdl" xmlns:trt="http://www.onvif.org/ver10/media/wsdl"
 xmlns:ter="http://www.onvif.org/ver10/error" xmlns:dn="http://www.onvif.org/ver10/network/wsdl"
 xmlns:wsa="http://schemas.xmlsoap.org/ws/2004/08/addressing" xmlns:d="http://schemas.xmlsoap.org/ws/2005/04/discovery"
><env:Header>{header}</env:Header><env:Body>{body}</env:Body></env:Envelope>"""

_NOT_AUTHORIZED = """<env:Fault><env:Code><env:Value>env:Sender</env:Value><env:Subcode>
<env:Value>ter:NotAuthorized</env:Value></env:Subcode></env:Code><env:Reason><env:Text xml:lang="en">The action
requested requires authorization</env:Text></env:Reason></env:Fault>"""

INNER_ADDRESS = "127.9.9.9"
"""What the camera believes its address to be, as one behind a router does. Nothing listens there."""


def _elements(**values):
    return "".join(f"<tt:{name}>{value}</tt:{name}>" for name, value in values.items())


def profile(token, channel, encoding=None, size=None):
    """Without an encoding, the encoder is only named, as some cameras do with H.265."""
    encoder = _elements(Name="encoder", UseCount=1)
    if encoding:
        multicast = _elements(Address=_elements(Type="IPv4", IPv4Address="0.0.0.0"), Port=0, TTL=1, AutoStart="false")
        resolution = _elements(Width=size[0], Height=size[1])
        encoder += _elements(
            Encoding=encoding, Resolution=resolution, Quality=3, Multicast=multicast, SessionTimeout="PT5S"
        )
    return f"""<trt:Profiles token="{token}" fixed="true">{_elements(Name=token)}
    <tt:VideoSourceConfiguration token="c{channel}">{_elements(Name="source", UseCount=2, SourceToken=f"s{channel}")}
    <tt:Bounds x="0" y="0" width="1920" height="1080"/></tt:VideoSourceConfiguration>
    <tt:VideoEncoderConfiguration token="e{token}">{encoder}</tt:VideoEncoderConfiguration></trt:Profiles>"""


USUAL_PROFILES = [profile("sub", 1, "H264", (320, 180)), profile("main", 1, "H264", (640, 360))]


@contextmanager
def onvif_services(password, ports, profiles=USUAL_PROFILES, digest=False, clock=timedelta(), host="127.0.0.1"):
    """`ports` has each profile's RTSP port. With `digest` it wants HTTP Digest, else WS-Security's UsernameToken.

    The server's `refusals` counts wrong passwords, and `answers` holds the bodies that it has sent.
    """

    def signed(request):
        token = {name: request.findtext(f".//{{*}}{name}") for name in ("Username", "Password", "Nonce", "Created")}
        if not all(token.values()):
            return False
        proof = hashlib.sha1(base64.b64decode(token["Nonce"]) + (token["Created"] + password).encode()).digest()
        timely = abs(datetime.fromisoformat(token["Created"]) - datetime.now(UTC) - clock) < timedelta(seconds=30)
        return timely and (token["Username"], token["Password"]) == ("admin", base64.b64encode(proof).decode())

    def answer(path, asked):
        match path, asked.tag.rpartition("}")[2]:
            case "/onvif/device_service", "GetSystemDateAndTime":
                now = datetime.now(UTC) + clock
                time = _elements(Hour=now.hour, Minute=now.minute, Second=now.second)
                moment = _elements(Time=time, Date=_elements(Year=now.year, Month=now.month, Day=now.day))
                inner = _elements(DateTimeType="Manual", DaylightSavings="false", UTCDateTime=moment)
                return "tds", f"<tds:SystemDateAndTime>{inner}</tds:SystemDateAndTime>"
            case "/onvif/device_service", "GetCapabilities":
                streaming = _elements(RTPMulticast="false", RTP_TCP="true", RTP_RTSP_TCP="true")
                media = _elements(XAddr=f"http://{INNER_ADDRESS}/onvif/Media", StreamingCapabilities=streaming)
                return "tds", f"<tds:Capabilities>{_elements(Media=media)}</tds:Capabilities>"
            case "/onvif/Media", "GetProfiles":
                return "trt", "".join(profiles)
            case "/onvif/Media", "GetStreamUri":
                token = asked.findtext("{*}ProfileToken")
                uri = f"rtsp://{INNER_ADDRESS}:{ports.get(token, 554)}/live?profile={token}&amp;unicast=true"
                inner = _elements(Uri=uri, InvalidAfterConnect="false", InvalidAfterReboot="false", Timeout="PT0S")
                return "trt", f"<trt:MediaUri>{inner}</trt:MediaUri>"

    class Services(Quiet):
        def do_POST(self):
            request = ElementTree.fromstring(self.rfile.read(int(self.headers["Content-Length"])))
            asked, login = request.find("{*}Body")[0], self.headers.get("Authorization", "")
            name = asked.tag.rpartition("}")[2]
            admitted = admits("Digest", "admin", password, "POST", login) if digest else signed(request)
            if admitted or name == "GetSystemDateAndTime":
                prefix, inner = answer(self.path, asked)
                self.soap(200, f"<{prefix}:{name}Response>{inner}</{prefix}:{name}Response>")
            elif digest:
                self.server.refusals += bool(login)
                self.send(401, b"", {"WWW-Authenticate": 'Digest realm="camera", nonce="once"'})
            else:
                self.server.refusals += 1
                self.soap(400, _NOT_AUTHORIZED)

        def soap(self, status, body):
            self.server.answers.append(envelope := _ENVELOPE.format(header="", body=body).encode())
            self.send(status, envelope, {"Content-Type": "application/soap+xml; charset=utf-8"})

    with http_server(Services, host=host) as server:
        server.refusals, server.answers = 0, []
        yield server


@contextmanager
def onvif_camera(recording, password, host="127.0.0.1"):
    """Its `streams` are the RTSP servers, by profile."""
    with ExitStack() as stack:
        session = guarded("Digest", "admin", password)
        streams = {
            token: stack.enter_context(RtspCamera(recording, 9999, session=session, host=host))
            for token in ("main", "sub")
        }
        ports = {token: server.server_address[1] for token, server in streams.items()}
        camera = stack.enter_context(onvif_services(password, ports, host=host))
        camera.streams = streams
        yield camera


def _answer_probes(host, port):
    """As a camera, and as a printer, which speaks WS-Discovery too and answers whatever is asked."""
    scopes = "onvif://www.onvif.org/hardware/DC-1 onvif://www.onvif.org/name/Front%20door%20%3Cb%3E"
    addresses = f"http://[fe80::1]/onvif/device_service http://{host}:{port}/onvif/device_service"
    devices = [("dn:NetworkVideoTransmitter tds:Device", scopes, addresses), ("d:Printer", "", f"http://{host}:3911/")]
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as listener:
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind(("", 3702))
        group = socket.inet_aton("239.255.255.250") + socket.inet_aton(host)
        listener.setsockopt(socket.IPPROTO_IP, socket.IP_ADD_MEMBERSHIP, group)
        print(port, flush=True)
        while True:
            data, sender = listener.recvfrom(65535)
            if (probe := ElementTree.fromstring(data)).find(".//{*}Probe") is None:
                continue
            for number, (types, scopes, addresses) in enumerate(devices):
                header = f"""<wsa:MessageID>{uuid.uuid4().urn}</wsa:MessageID>
                <wsa:RelatesTo>{probe.findtext(".//{*}MessageID")}</wsa:RelatesTo>
                <wsa:To>http://schemas.xmlsoap.org/ws/2004/08/addressing/role/anonymous</wsa:To>
                <wsa:Action>http://schemas.xmlsoap.org/ws/2005/04/discovery/ProbeMatches</wsa:Action>
                <d:AppSequence InstanceId="1" MessageNumber="{number + 1}"/>"""
                body = f"""<d:ProbeMatches><d:ProbeMatch><wsa:EndpointReference>
                <wsa:Address>{uuid.UUID(int=number).urn}</wsa:Address></wsa:EndpointReference><d:Types>{types}</d:Types>
                <d:Scopes>{scopes}</d:Scopes><d:XAddrs>{addresses}</d:XAddrs><d:MetadataVersion>1</d:MetadataVersion>
                </d:ProbeMatch></d:ProbeMatches>"""
                listener.sendto(_ENVELOPE.format(header=header, body=body).encode(), sender)


if __name__ == "__main__":
    address, secret, clip = sys.argv[1:]
    with onvif_camera(Recording.of(clip), secret, address) as served:
        _answer_probes(address, served.server_port)
