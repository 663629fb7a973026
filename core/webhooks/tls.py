"""A target's own certificates: the one that Rowcast presents, and the authority that it trusts."""

import msgspec
from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.types import PrivateKeyTypes

from rowcast.core.errors import InvalidInput


class ClientCertificate(msgspec.Struct, frozen=True):
    certificate: str
    key: str

    def __repr__(self) -> str:
        return "ClientCertificate(...)"


class TlsOptions(msgspec.Struct, frozen=True, cache_hash=True):
    """Requests share a connection only if these are equal."""

    client: ClientCertificate | None = None
    # PEM certificates, which are trusted in place of the usual authorities.
    authorities: str | None = None
    also_usual_authorities: bool = False


def read_certificates(pem: str, field: str) -> list[x509.Certificate]:
    # Certificates are shown in answers and stored unencrypted, so a combined PEM file would leak its key.
    if "PRIVATE KEY-----" in pem:
        raise InvalidInput(f"{field} holds a private key. Give only certificates here.", field=field)
    try:
        return x509.load_pem_x509_certificates(pem.encode())
    except (ValueError, x509.InvalidVersion):
        message = f"{field} must be PEM text that starts with -----BEGIN CERTIFICATE-----, not a file's name."
        raise InvalidInput(message, field=field) from None


def read_key(pem: str, field: str) -> PrivateKeyTypes:
    try:
        # Validating a large RSA key takes seconds. Only its owner's handshakes suffer from a bad one.
        return serialization.load_pem_private_key(pem.encode(), None, unsafe_skip_rsa_key_validation=True)
    except TypeError:
        message = f"{field} has a passphrase. Remove it with `openssl pkey`."
    except (ValueError, UnsupportedAlgorithm):
        message = f"{field} must be a private key as PEM text."
    raise InvalidInput(message, field=field)


def check_client_certificate(client: ClientCertificate, field: str) -> None:
    first = read_certificates(client.certificate, f"{field}.certificate")[0]
    key = read_key(client.key, f"{field}.key")
    try:
        is_pair = first.public_key() == key.public_key()
    except (ValueError, UnsupportedAlgorithm):
        is_pair = False
    if not is_pair:
        message = "The key does not belong to the certificate. In a chain, the client's own comes first."
        raise InvalidInput(message, field=f"{field}.key")
