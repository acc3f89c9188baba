"""The self-signed certificate for sharing. Browsers allow camera access and Wake Lock only over HTTPS."""

import ssl
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from referee.storage.files import save_file

VALIDITY = timedelta(days=820)
"""iOS rejects a certificate that is valid for more than 825 days."""
CLOCK_TOLERANCE = timedelta(days=2)
"""A phone's clock may differ from this computer's, and the certificate must not expire during a match."""


def _is_usable(path: Path, addresses: Sequence[str]) -> bool:
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(path, password="")
        certificate = x509.load_pem_x509_certificate(path.read_bytes())
        names = certificate.extensions.get_extension_for_class(x509.SubjectAlternativeName).value
    except OSError, ValueError, x509.ExtensionNotFound:
        return False
    is_current = (
        certificate.not_valid_before_utc < datetime.now(UTC) < certificate.not_valid_after_utc - CLOCK_TOLERANCE
    )
    return is_current and set(addresses) <= set(map(str, names.get_values_for_type(x509.IPAddress)))


def ensure_certificate(path: Path, addresses: Sequence[str]) -> None:
    """Write a private key and a certificate for `addresses` to `path`, unless it holds a usable pair.

    Each new certificate makes the phone's browser warn again.
    """
    if _is_usable(path, addresses):
        return
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, "Mastermind Referee")])
    start_time = datetime.now(UTC) - CLOCK_TOLERANCE
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), x509.random_serial_number())
        .not_valid_before(start_time)
        .not_valid_after(start_time + VALIDITY)
        .add_extension(x509.SubjectAlternativeName([x509.IPAddress(ip_address(ip)) for ip in addresses]), False)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
        .add_extension(x509.BasicConstraints(ca=False, path_length=None), critical=True)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    key_pem = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    save_file(path, key_pem + certificate.public_bytes(pem))
