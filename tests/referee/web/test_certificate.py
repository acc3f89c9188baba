from datetime import timedelta

import pytest
from cryptography import x509

from referee.web import certificate
from referee.web.certificate import ensure_certificate


def test_certificate_meets_the_requirements_of_ios_and_is_reused(tmp_path):
    ensure_certificate(path := tmp_path / "sharing.pem", ["192.168.1.5", "10.0.0.7"])
    parsed = x509.load_pem_x509_certificate(content := path.read_bytes())
    names = parsed.extensions.get_extension_for_class(x509.SubjectAlternativeName).value
    assert [str(name.value) for name in names] == ["192.168.1.5", "10.0.0.7"]
    usages = parsed.extensions.get_extension_for_class(x509.ExtendedKeyUsage).value
    assert x509.ExtendedKeyUsageOID.SERVER_AUTH in usages
    assert parsed.not_valid_after_utc - parsed.not_valid_before_utc <= timedelta(days=825)
    ensure_certificate(path, ["10.0.0.7"])
    assert path.read_bytes() == content


@pytest.mark.parametrize("cause", ["new address", "expiry", "damaged key"])
def test_unusable_certificate_is_replaced(tmp_path, monkeypatch, cause):
    if cause == "expiry":
        monkeypatch.setattr(certificate, "VALIDITY", timedelta(days=3))
    ensure_certificate(path := tmp_path / "sharing.pem", ["10.0.0.7"])
    path.write_bytes(content := path.read_bytes()[50 * (cause == "damaged key") :])
    ensure_certificate(path, ["10.0.0.8" if cause == "new address" else "10.0.0.7"])
    assert path.read_bytes() != content
