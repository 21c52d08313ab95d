"""The self-signed certificates that encrypt `--phone` on a local network."""

import ssl
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat
from cryptography.x509.oid import ExtendedKeyUsageOID

from reviewtool.server.network.hosts import as_address
from reviewtool.server.record import server_folder
from reviewtool.store.durable import make_folder, replace_file

_LIFE = timedelta(days=800)  # Apple's devices refuse a certificate that is valid for over 825 days
_MARGIN = timedelta(days=30)


class Certificate:
    """Loads the TLS certificate for an address, or creates it if missing or about to expire.

    One is kept per address, so a phone does not warn again when the laptop returns to a network.
    """

    def __init__(self, host: str) -> None:
        path = server_folder() / "certificates" / f"{host}.pem"
        with suppress(OSError, ValueError):
            self._load(path)
            if self.is_current:
                return
        make_folder(path.parent)
        replace_file(path, _issue(host, datetime.now(UTC)))
        self._load(path)

    @property
    def is_current(self) -> bool:
        issued = self._issued
        return (
            issued.not_valid_before_utc < datetime.now(UTC) < issued.not_valid_after_utc - _MARGIN
        )

    @property
    def fingerprint(self) -> str:
        return self._issued.fingerprint(hashes.SHA256()).hex(" ").upper()

    def _load(self, path: Path) -> None:
        self._issued = x509.load_pem_x509_certificate(path.read_bytes())
        self.context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.context.load_cert_chain(path)


def _issue(host: str, now: datetime) -> bytes:
    """Returns a new certificate and its private key, as PEM. It cannot sign other certificates."""
    key, address = ec.generate_private_key(ec.SECP256R1()), as_address(host)
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "reviewtool")])
    named = x509.IPAddress(address) if address else x509.DNSName(host)
    certificate = (
        x509.CertificateBuilder()
        .subject_name(name)
        .issuer_name(name)
        .public_key(key.public_key())
        .serial_number(x509.random_serial_number())
        .not_valid_before(now - timedelta(days=1))  # the phone's clock may be behind
        .not_valid_after(now + _LIFE)
        .add_extension(x509.SubjectAlternativeName([named]), critical=False)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), False)
        .add_extension(x509.BasicConstraints(ca=False, path_length=None), critical=True)
        .sign(key, hashes.SHA256())
    )
    private = key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
    return certificate.public_bytes(Encoding.PEM) + private
