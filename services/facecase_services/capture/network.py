"""Reaches a camera and checks its certificate before FFmpeg does, whose errors do not say what went wrong."""

import hashlib
import socket
import ssl
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import certifi

from facecase.settings.sources import Source
from facecase_services.capture.failures import CameraDown, PasswordRefused, Untrusted

TIMEOUT = 5.0


def reach(origin: Source) -> socket.socket:
    try:
        return socket.create_connection((origin.host, origin.port), TIMEOUT)
    except (socket.gaierror, UnicodeError):
        cause = "no host has that name. Check the URL, or use the camera's IP address"
    except ConnectionRefusedError:
        service = origin.scheme.upper()
        cause = (
            f"Connection refused. Nothing listens on port {origin.port}: check it, and that {service} is switched on"
        )
    except OSError as error:
        cause = f"{error.strerror or 'it does not answer'}. Check the address, and that the camera is on"
    raise CameraDown(f"cannot reach {origin.label}: {cause}")


@contextmanager
def checked(origin: Source) -> Iterator[dict[str, str]]:
    """FFmpeg's options for TLS, which admit this camera's certificate alone, or the authorities that vouch for it."""
    if origin.scheme == "http":  # a small camera may serve one connection only, so none is spent on a check
        try:
            yield {}
        except CameraDown as error:
            if not isinstance(error, PasswordRefused):
                reach(origin).close()  # this names the cause better, if the camera cannot be reached
            raise
        return
    if not origin.is_secure:
        reach(origin).close()
        yield {}
        return
    shown = _handshake(origin, ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT), verify=False)
    fingerprint, camera = f"sha256:{hashlib.sha256(shown).hexdigest()}", origin.camera
    if camera.fingerprint and camera.fingerprint.lower().replace(":", "") != fingerprint.replace(":", ""):
        problem = f"{origin.label} shows another certificate than the one that was trusted"
        raise Untrusted(f'{problem}. If it has been given a new one, set fingerprint = "{fingerprint}"', fingerprint)
    if camera.fingerprint or (camera.ca and shown in _certificates(camera.ca)):
        with tempfile.NamedTemporaryFile("w", suffix=".pem") as file:
            print(ssl.DER_cert_to_PEM_cert(shown), file=file, flush=True)
            yield {"tls_verify": "1", "ca_file": file.name, "verifyhost": _name_in(shown, origin)}
        return
    authorities = camera.ca or ssl.get_default_verify_paths().cafile or certifi.where()
    try:
        _handshake(origin, ssl.create_default_context(cafile=authorities), verify=True)
    except ssl.SSLCertVerificationError as error:
        problem = f"the certificate of {origin.label} is not trusted ({error.verify_message.rstrip('.')})"
        raise Untrusted(f'{problem}. If it is your camera\'s, set fingerprint = "{fingerprint}"', fingerprint) from None
    yield {"tls_verify": "1", "ca_file": authorities}


def _handshake(origin: Source, context: ssl.SSLContext, verify: bool) -> bytes:
    """The certificate that the camera shows, as DER. Nothing else is sent or read."""
    context.set_ciphers("DEFAULT:@SECLEVEL=1")  # what FFmpeg accepts, and older cameras need
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    if not verify:
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    with reach(origin) as plain:
        try:
            with context.wrap_socket(plain, server_hostname=origin.host) as secure:
                return secure.getpeercert(binary_form=True) or b""
        except ssl.SSLCertVerificationError:
            raise
        except OSError:
            advice = f"check the port, or write {origin.scheme[:-1]}://"
            raise CameraDown(f"{origin.label} does not speak TLS 1.2 or later: {advice}") from None


def _certificates(path: str) -> list[bytes]:
    from cryptography import x509
    from cryptography.hazmat.primitives.serialization import Encoding

    try:
        return [each.public_bytes(Encoding.DER) for each in x509.load_pem_x509_certificates(Path(path).read_bytes())]
    except OSError as error:
        raise CameraDown(f"cannot read the ca file {path}: {error.strerror}") from None
    except ValueError:
        raise CameraDown(f"the ca file {path} holds no certificate in PEM form") from None


def _name_in(der: bytes, origin: Source) -> str:
    """A name for which FFmpeg accepts a certificate. A camera's own is seldom made out to its address."""
    from cryptography import x509

    certificate = x509.load_der_x509_certificate(der)
    began, ends = certificate.not_valid_before_utc, certificate.not_valid_after_utc
    if not began.timestamp() <= time.time() <= ends.timestamp():
        period = f"is valid only from {began:%Y-%m-%d} to {ends:%Y-%m-%d}"
        raise CameraDown(
            f"the certificate of {origin.label} {period}: set the camera's clock, and have it make a new one"
        )
    others = [each.value for each in certificate.extensions if isinstance(each.value, x509.SubjectAlternativeName)]
    names = [str(name.value) for each in others for name in each if isinstance(name, x509.DNSName | x509.IPAddress)]
    names += [str(each.value) for each in certificate.subject.get_attributes_for_oid(x509.NameOID.COMMON_NAME)]
    if not names:
        raise CameraDown(f"the certificate of {origin.label} is made out to no name: have the camera make a new one")
    return names[0].replace("*", "any")
