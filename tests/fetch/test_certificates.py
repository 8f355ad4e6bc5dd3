import datetime
import ssl
import time

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from selheal_action.errors import PublishError
from selheal_action.fetch.certificates import CA_VARIABLES
from selheal_action.fetch.targets import Target
from selheal_action.publish.forges.rest import RestClient
from tests.support.server import Reply, Site

KEY = ec.generate_private_key(ec.SECP256R1())


def certificate(name, extension):
    """As `openssl x509` makes one by default: with no key identifiers and no key usage."""
    day, now = datetime.timedelta(days=1), datetime.datetime.now(datetime.UTC)
    issuer, subject = map(x509.Name.from_rfc4514_string, ("CN=authority", f"CN={name}"))
    builder = x509.CertificateBuilder(issuer, subject, KEY.public_key(), len(name), now - day, now + day)
    return builder.add_extension(extension, False).sign(KEY, hashes.SHA256()).public_bytes(serialization.Encoding.PEM)


@pytest.fixture
def url(tmp_path, monkeypatch):
    for name in CA_VARIABLES:
        monkeypatch.delenv(name, raising=False)
    key = KEY.private_bytes(serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    own = certificate("site", x509.SubjectAlternativeName([x509.DNSName("localhost")]))
    (tmp_path / "ca.pem").write_bytes(certificate("authority", x509.BasicConstraints(True, None)))
    (tmp_path / "site.pem").write_bytes(key + own)
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    tls.load_cert_chain(tmp_path / "site.pem")
    with Site({"/": "<p>Hello</p>", "/api": Reply("{}", headers={"Content-Type": "text/json"})}, tls=tls) as site:
        yield f"https://localhost:{site.port}"


def test_a_certificate_that_browsers_accept_is_accepted_on_any_python(url, fetcher, tmp_path, monkeypatch):
    def as_from_python_3_13(*arguments, make=ssl.create_default_context, **options):
        context = make(*arguments, **options)
        context.verify_flags |= ssl.VERIFY_X509_STRICT
        return context

    monkeypatch.setattr(ssl, "create_default_context", as_from_python_3_13)
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    assert fetcher.fetch(Target(url)).content == b"<p>Hello</p>"


@pytest.mark.parametrize("variable", CA_VARIABLES[:3])
def test_the_forge_is_trusted_by_the_same_setting_as_a_page(url, tmp_path, monkeypatch, variable):
    with pytest.raises(PublishError, match="CERTIFICATE_VERIFY_FAILED"):
        RestClient(url, "token", time).send("GET", "/api", "contents: read")
    monkeypatch.setenv(variable, str(tmp_path / "ca.pem"))
    assert RestClient(url, "token", time).send("GET", "/api", "contents: read").json() == {}
