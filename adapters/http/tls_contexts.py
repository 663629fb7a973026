"""The TLS contexts of connections: the usual one, and those of targets with their own certificates."""

import asyncio
import os
import secrets
import ssl
import tempfile
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

import httpx
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.serialization import Encoding

from rowcast.adapters.http.failures import Unreachable, tls_reason
from rowcast.core.errors import InvalidInput
from rowcast.core.webhooks.tls import ClientCertificate, TlsOptions, read_certificates, read_key

# A context that trusts the usual authorities takes about a megabyte.
MOST_CONTEXTS = 128


class TlsContexts:
    def __init__(self, extra_cas: bytes) -> None:
        self._extra_cas = extra_cas
        self.usual = _usual_context(extra_cas)
        self._own: OrderedDict[TlsOptions, asyncio.Future[ssl.SSLContext]] = OrderedDict()

    async def get(self, options: TlsOptions | None) -> ssl.SSLContext:
        """Raises Unreachable if OpenSSL refuses the certificates."""
        if options is None:
            return self.usual
        making = self._own.pop(options, None)
        if making is None or (making.done() and (making.cancelled() or making.exception())):
            # Loading certificates takes long enough to stall the event loop.
            making = asyncio.ensure_future(asyncio.to_thread(_make_context, options, self._extra_cas))
        self._own[options] = making
        if len(self._own) > MOST_CONTEXTS:
            self._own.popitem(last=False)
        try:
            return await asyncio.shield(making)
        except ssl.SSLError as error:
            raise Unreachable(f"The target's certificates can't be used: {tls_reason(error)}.") from None
        except InvalidInput as error:
            raise Unreachable(error.message) from None


@lru_cache(maxsize=4)
def _usual_context(extra_cas: bytes) -> ssl.SSLContext:
    return _make_context(TlsOptions(), extra_cas)


def _make_context(options: TlsOptions, extra_cas: bytes) -> ssl.SSLContext:
    if options.authorities and not options.also_usual_authorities:
        context = ssl.create_default_context(cadata=_as_der(options.authorities))
    else:
        context = httpx.create_ssl_context(trust_env=False)
        context.load_default_certs()
        if more := extra_cas + _as_der(options.authorities):
            context.load_verify_locations(cadata=more)
    if options.authorities:
        # The given authority may be an intermediate one. Python allows that by default from 3.13.
        context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
    if options.client:
        _load_client_certificate(context, options.client)
    context.set_alpn_protocols(["http/1.1"])
    return context


def _as_der(pem: str | None) -> bytes:
    certificates = read_certificates(pem, "target.caCertificate") if pem else []
    return b"".join(each.public_bytes(Encoding.DER) for each in certificates)


def _load_client_certificate(context: ssl.SSLContext, client: ClientCertificate) -> None:
    """Python loads a key only from a file, so the key is written under a password that is never stored."""
    password = secrets.token_hex().encode()
    key = read_key(client.key, "target.clientCertificate.key").private_bytes(
        Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.BestAvailableEncryption(password)
    )
    chain = read_certificates(client.certificate, "target.clientCertificate.certificate")
    with _file_holding(key + b"".join(each.public_bytes(Encoding.PEM) for each in chain)) as path:
        context.load_cert_chain(path, password=password)


@contextmanager
def _file_holding(content: bytes) -> Iterator[str]:
    """On Linux the file is in memory, as a container may have no folder that can be written to."""
    in_memory = hasattr(os, "memfd_create") and Path("/proc/self/fd").is_dir()
    with os.fdopen(os.memfd_create("key"), "wb") if in_memory else tempfile.NamedTemporaryFile() as file:
        file.write(content)
        file.flush()
        yield f"/proc/self/fd/{file.fileno()}" if in_memory else str(file.name)
