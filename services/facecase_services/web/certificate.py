"""The TLS certificate: the user's, or one that facecase signs itself."""

import ipaddress
import socket
import ssl
from datetime import UTC, datetime, timedelta
from pathlib import Path

from facecase.errors import ConfigError
from facecase.settings import Settings
from facecase_services.web.secret_file import create_secret

_LIFETIME = timedelta(days=825)
"""Apple's systems refuse a server's certificate that lasts longer."""


def tls_context(settings: Settings, host: str) -> ssl.SSLContext:
    web = settings.web
    certificate = Path(web.certificate).expanduser() if web.certificate else _own_certificate(settings, host)
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    try:
        context.load_cert_chain(certificate, Path(web.key).expanduser() if web.key else None, password="")
    except OSError as error:
        raise ConfigError(
            f"cannot use the certificate {certificate}: it and its key must be readable PEM files that belong "
            f"together, without a passphrase ({error.strerror})"
        ) from None
    return context


def _own_certificate(settings: Settings, host: str) -> Path:
    path = settings.data_folder / "web.pem"
    if path.exists() and datetime.now(UTC) - datetime.fromtimestamp(path.stat().st_mtime, UTC) > _LIFETIME * 0.9:
        path.unlink()
    if not path.exists():
        names = {"localhost", "127.0.0.1", socket.gethostname(), host, *settings.web.hosts} - {"0.0.0.0", "::"}
        create_secret(path, _self_signed(sorted(names)))
    return path


def _self_signed(names: list[str]) -> bytes:
    """A new certificate and its key, as PEM."""
    from cryptography import x509
    from cryptography.hazmat.primitives import hashes, serialization
    from cryptography.hazmat.primitives.asymmetric import ec

    def alternative(name: str) -> x509.GeneralName:
        try:
            return x509.IPAddress(ipaddress.ip_address(name))
        except ValueError:
            return x509.DNSName(name.encode("idna").decode())

    key = ec.generate_private_key(ec.SECP256R1())
    subject = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "facecase")])
    start = datetime.now(UTC) - timedelta(days=1)
    certificate = (
        x509.CertificateBuilder(subject, subject, key.public_key(), x509.random_serial_number())
        .not_valid_before(start)
        .not_valid_after(start + _LIFETIME)
        .add_extension(x509.SubjectAlternativeName(map(alternative, names)), critical=False)
        .add_extension(x509.ExtendedKeyUsage([x509.oid.ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    return certificate.public_bytes(pem) + key.private_bytes(
        pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
