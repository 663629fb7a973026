"""Builds a sender from the settings."""

import asyncio
import base64
import re
import resource
import ssl
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import unquote_to_bytes

from rowcast.adapters.http.httpcore_protocol import HttpcoreProtocol
from rowcast.adapters.http.pool import ConnectionPool, HttpProtocol
from rowcast.adapters.http.resolving import NameCache, Resolver, system_resolver
from rowcast.adapters.http.sender import Sender
from rowcast.adapters.http.transport import Proxy
from rowcast.core.errors import InvalidInput
from rowcast.core.settings import Settings
from rowcast.core.webhooks.outbound import OutboundPolicy
from rowcast.core.webhooks.urls import parse_url

IDLE_SECONDS = 30.0
_CERTIFICATE = re.compile(rb"-----BEGIN CERTIFICATE-----(.+?)-----END CERTIFICATE-----", re.DOTALL)


@asynccontextmanager
async def open_sender(
    settings: Settings, resolver: Resolver | None = None, max_idle: int | None = None
) -> AsyncIterator[Sender]:
    """Raises InvalidInput for a setting that can't be used.

    The sender keeps at most `max_idle` idle connections: by default, a quarter of the limit on open files.
    """
    if max_idle is None:
        max_idle = resource.getrlimit(resource.RLIMIT_NOFILE)[0] // 4
    policy = OutboundPolicy.from_settings(settings)
    public_policy = OutboundPolicy.from_settings(settings, public=True)
    # Loading the trusted certificates takes long enough to stall the event loop.
    pool = await asyncio.to_thread(_make_pool, settings, max_idle)
    names = NameCache(resolver or system_resolver)
    tidying = asyncio.create_task(_keep_tidy(pool, names))
    try:
        yield Sender(
            policy, names, pool, has_proxy=bool(settings.outbound_proxy), public_policy=public_policy
        )
    finally:
        tidying.cancel()
        names.close()
        await pool.free_descriptors()


async def _keep_tidy(pool: ConnectionPool, names: NameCache) -> None:
    while True:
        await asyncio.sleep(IDLE_SECONDS / 3)
        names.forget_expired()
        pool.close_idle(IDLE_SECONDS)


def _make_pool(settings: Settings, max_idle: int) -> ConnectionPool:
    proxy = _read_proxy(settings.outbound_proxy) if settings.outbound_proxy else None
    extra_cas = read_certificates(settings.ca_file) if settings.ca_file else b""
    protocol = _native_protocol() if settings.sender == "native" else HttpcoreProtocol
    return ConnectionPool(protocol, proxy, extra_cas, max_idle)


def _native_protocol() -> type[HttpProtocol]:
    if find_spec("httptools") is None:
        message = "ROWCAST_SENDER=native needs the extra `fast`. In a clone: pip install '.[fast]'"
        raise InvalidInput(message, field="ROWCAST_SENDER")
    from rowcast.adapters.http.native_protocol import NativeProtocol

    return NativeProtocol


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


def read_certificates(path: str) -> bytes:
    """The certificates of a PEM file, as DER."""
    try:
        certificates = b"".join(map(base64.b64decode, _CERTIFICATE.findall(Path(path).read_bytes())))
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(cadata=certificates)
    except (ssl.SSLError, ValueError):
        reason = "is not a file of PEM certificates"
    except OSError as error:
        reason = f"can't be read: {error.strerror}"
    else:
        return certificates
    raise InvalidInput(f"ROWCAST_CA_FILE: {path} {reason}", field="ROWCAST_CA_FILE")
