"""Builds a sender from the settings."""

import asyncio
import base64
import re
import ssl
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import unquote_to_bytes

from rowcast.adapters.http.resolving import NameCache, Resolver, system_resolver
from rowcast.adapters.http.sender import Sender
from rowcast.adapters.http.transport import IDLE_SECONDS, Proxy, Transport
from rowcast.core.errors import InvalidInput
from rowcast.core.outbound import OutboundPolicy
from rowcast.core.settings import Settings
from rowcast.core.urls import parse_url

_CERTIFICATE = re.compile(rb"-----BEGIN CERTIFICATE-----(.+?)-----END CERTIFICATE-----", re.DOTALL)


@asynccontextmanager
async def open_sender(settings: Settings, resolver: Resolver | None = None) -> AsyncIterator[Sender]:
    """Raises InvalidInput for a setting that can't be used."""
    policy = OutboundPolicy.from_settings(settings)
    # Imports and trust stores take a while to load.
    transport = await asyncio.to_thread(_build_transport, settings)
    names = NameCache(resolver or system_resolver)
    tidying = asyncio.create_task(_keep_tidy(transport, names))
    try:
        yield Sender(policy, names, transport, has_proxy=bool(settings.outbound_proxy))
    finally:
        tidying.cancel()
        names.close()
        await transport.close_idle(0)


async def _keep_tidy(transport: Transport, names: NameCache) -> None:
    while True:
        await asyncio.sleep(IDLE_SECONDS / 3)
        names.forget_expired()
        await transport.close_idle(IDLE_SECONDS)


def _build_transport(settings: Settings) -> Transport:
    proxy = _read_proxy(settings.outbound_proxy) if settings.outbound_proxy else None
    extra_cas = _read_certificates(settings.ca_file) if settings.ca_file else []
    if settings.sender == "httpx":
        from rowcast.adapters.http.httpx_transport import HttpxTransport

        return HttpxTransport(proxy, extra_cas)
    if find_spec("pyreqwest") is None:
        message = "ROWCAST_SENDER=native needs an extra package: pip install 'rowcast[fast]'"
        raise InvalidInput(message, field="ROWCAST_SENDER")
    from rowcast.adapters.http.native_transport import NativeTransport

    return NativeTransport(proxy, extra_cas)


def _read_proxy(text: str) -> Proxy:
    scheme, _, rest = text.partition("://")
    credentials, _, authority = rest.rpartition("@")
    try:
        url = parse_url(f"{scheme}://{authority}")
    except InvalidInput:
        message = "ROWCAST_OUTBOUND_PROXY must look like http://[user:password@]host:port, or https://…"
        raise InvalidInput(message, field="ROWCAST_OUTBOUND_PROXY") from None
    if not credentials:
        return Proxy(url, None)
    user, _, password = credentials.partition(":")
    return Proxy(url, "Basic " + base64.b64encode(unquote_to_bytes(f"{user}:{password}")).decode())


def _read_certificates(path: str) -> list[bytes]:
    """Each certificate of a PEM file, as DER."""
    try:
        certificates = [base64.b64decode(text) for text in _CERTIFICATE.findall(Path(path).read_bytes())]
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(cadata=b"".join(certificates))
    except (ssl.SSLError, ValueError):
        reason = "is not a file of PEM certificates"
    except OSError as error:
        reason = f"can't be read: {error.strerror}"
    else:
        return certificates
    raise InvalidInput(f"ROWCAST_CA_FILE: {path} {reason}", field="ROWCAST_CA_FILE")
