"""The transport of `rowcast[fast]`: pyreqwest, which does the HTTP in Rust on a thread of its own."""

from datetime import timedelta
from functools import lru_cache
from time import monotonic

from pyreqwest.client import Client, ClientBuilder
from pyreqwest.exceptions import RequestError, RequestTimeoutError
from pyreqwest.http import Url as NativeUrl
from pyreqwest.proxy import ProxyBuilder
from pyreqwest.response import Response

from rowcast.adapters.http.transport import (
    FALL_OVER_SECONDS,
    IDLE_SECONDS,
    Hop,
    Proxy,
    Reply,
    Request,
    Unreachable,
)
from rowcast.core.errors import InvalidInput
from rowcast.core.urls import Url


class _Pool:
    """One hop's connections. A client's address is fixed when it is built, so each hop has its own."""

    def __init__(self, client: Client) -> None:
        self.client = client
        # Keeps no connection: after one has proved stale, the others may be too.
        self.fresh_client: Client | None = None
        # pyreqwest doesn't say whether it reused a connection, so this counts those it may be keeping.
        self.kept = 0
        self.in_flight = 0
        self.last_used = 0.0


class NativeTransport:
    def __init__(self, proxy: Proxy | None, extra_cas: list[bytes]) -> None:
        self._proxy = proxy
        self._extra_cas = extra_cas
        self._pools: dict[Hop, _Pool] = {}

    async def post(self, hop: Hop, request: Request, reply: Reply) -> None:
        pool = self._pools.get(hop)
        if pool is None:
            pool = self._pools[hop] = _Pool(self._builder(hop).build())
        may_be_stale = pool.kept > 0
        pool.kept -= may_be_stale
        pool.in_flight += 1
        try:
            await _exchange(pool.client, request, reply)
            pool.kept += 1
        except ConnectionError:
            if not may_be_stale or reply.status is not None:
                raise
            pool.fresh_client = pool.fresh_client or self._builder(hop).pool_max_idle_per_host(0).build()
            await _exchange(pool.fresh_client, request, reply)
        finally:
            pool.in_flight -= 1
            pool.last_used = monotonic()

    async def close_idle(self, seconds: float) -> None:
        cutoff = monotonic() - seconds
        idle = [hop for hop, pool in self._pools.items() if not pool.in_flight and pool.last_used <= cutoff]
        for pool in [self._pools.pop(hop) for hop in idle]:
            await pool.client.close()
            if pool.fresh_client:
                await pool.fresh_client.close()

    def _builder(self, hop: Hop) -> ClientBuilder:
        builder = ClientBuilder().no_proxy().follow_redirects(False)
        builder = builder.gzip(False).brotli(False).zstd(False).deflate(False)
        builder = builder.pool_idle_timeout(timedelta(seconds=IDLE_SECONDS))
        for certificate in self._extra_cas:
            builder = builder.add_root_certificate_der(certificate)
        if hop.has_fallback:
            builder = builder.connect_timeout(timedelta(seconds=FALL_OVER_SECONDS))
        if hop.address is not None:
            # Port 0 leaves the URL's port in force.
            return builder.resolve(hop.host, hop.address, 0)
        assert self._proxy is not None
        proxy = ProxyBuilder.all(self._proxy.url.text)
        if self._proxy.authorization:
            proxy = proxy.custom_http_auth(self._proxy.authorization)
        return builder.proxy(proxy)


async def _exchange(client: Client, request: Request, reply: Reply) -> None:
    # pyreqwest must keep the time itself: cancelled from Python, it leaves the connection open.
    left = timedelta(0, max(0, request.deadline - monotonic()))
    builder = (
        client.post(_target(request.url)).headers(request.headers).body_bytes(request.body).timeout(left)
    )
    try:
        # With any read buffer, the status is held back until the body has filled it.
        async with builder.streamed_read_buffer_limit(0).build_streamed() as response:
            status = reply.status = response.status
            if status >= 300:
                reply.retry_after = _retry_after(response)
            if status != 204:
                reader = response.body_reader
                while (chunk := await reader.read_chunk()) is not None and reply.take(chunk.to_bytes()):
                    pass
    except RequestError as error:
        # Its ConnectError also covers connections that broke later; only the causes tell them apart.
        if any(cause["message"] == "client error (Connect)" for cause in error.details["causes"] or ()):
            raise Unreachable from None
        raise (TimeoutError if isinstance(error, RequestTimeoutError) else ConnectionError) from None


def _retry_after(response: Response) -> str | None:
    try:
        return response.get_header("retry-after")
    except ValueError:
        # It isn't ASCII.
        return None


@lru_cache(maxsize=4096)
def _target(url: Url) -> NativeUrl:
    try:
        target = NativeUrl(url.text)
    except ValueError:
        raise InvalidInput("the host is not a valid name") from None
    # For any host but the pinned one, the client would ask the system's DNS, unchecked.
    if url.address is None and target.host_str != url.host:
        raise InvalidInput("the host can be read in two ways")
    return target
