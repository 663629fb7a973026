"""Applies the outbound policy to each request, picks its address, and says what came of it."""

import asyncio
import logging
from math import inf
from time import monotonic

import msgspec

from rowcast.adapters.http.headers import sendable
from rowcast.adapters.http.resolving import NameCache
from rowcast.adapters.http.transport import Hop, Reply, Request, Transport, Unreachable
from rowcast.core.errors import InvalidInput
from rowcast.core.webhooks.answers import Answer, error_for_status
from rowcast.core.webhooks.outbound import OutboundPolicy
from rowcast.core.webhooks.urls import Url

logger = logging.getLogger(__name__)

# Flows can build a new URL for every event.
_MAX_ROUTES = 10_000


class _Route(msgspec.Struct):
    """A URL that has passed the policy, with the checked ways to reach it in the order to try them."""

    url: Url
    hops: list[Hop]
    expires: float

    def demote(self, failed: Hop) -> None:
        if len(self.hops) > 1:
            addresses = [hop.address for hop in self.hops if hop.address != failed.address]
            self.hops = _hops(self.url, [*addresses, failed.address])


class Sender:
    """Serves a whole process. It sets no limit of its own, so slow hosts can't delay healthy ones."""

    def __init__(
        self, policy: OutboundPolicy, names: NameCache, transport: Transport, *, has_proxy: bool = False
    ) -> None:
        self._policy = policy
        self._names = names
        self._transport = transport
        self._has_proxy = has_proxy
        self._routes: dict[str, _Route] = {}

    async def post(self, url: str, headers: dict[str, str], body: bytes, timeout: float) -> Answer:
        """Never raises. `timeout` is in seconds, and covers everything from the look-up to the body."""
        reply = Reply()
        error = "network"
        deadline = monotonic() + timeout
        route = self._routes.get(url)
        try:
            if route is None or route.expires <= monotonic():
                async with asyncio.timeout(timeout):
                    route = await self._plan(url, route)
            request = Request(route.url, sendable(headers), body, deadline)
            for hop in route.hops:
                try:
                    await self._transport.post(hop, request, reply)
                    break
                except Unreachable:
                    route.demote(hop)
                except OSError:
                    route.demote(hop)
                    raise
        except InvalidInput:
            error = "invalid_url"
        except TimeoutError:
            error = "timeout"
        except ConnectionError:
            pass
        except Exception as unexpected:
            # Its message may hold the URL.
            logger.warning("A request failed with an unexpected %s", type(unexpected).__name__)
        if reply.status is None:
            return Answer(None, error)
        return Answer(reply.status, error_for_status(reply.status), reply.body, reply.retry_after)

    async def _plan(self, text: str, old: _Route | None) -> _Route:
        url = old.url if old else self._policy.check_url(text)
        if url.address is not None:
            route = _Route(url, _hops(url, [url.host]), inf)
        else:
            found = await self._names.resolve(url.host)
            addresses = self._check(url, found.addresses)
            if old:
                # An address that has failed stays behind the one that works.
                rank = {hop.address: place for place, hop in enumerate(old.hops)}
                addresses.sort(key=lambda address: rank.get(address, len(rank)))
            route = _Route(url, _hops(url, addresses), found.expires)
        if len(self._routes) >= _MAX_ROUTES:
            self._routes.clear()
        self._routes[text] = route
        return route

    def _check(self, url: Url, addresses: tuple[str, ...]) -> list[str | None]:
        """The addresses that may be dialled, where None is the proxy."""
        if self._policy.is_exempt(url):
            return list(addresses)
        if not self._policy.permits_addresses(addresses):
            raise InvalidInput("the host resolves to an address that is not public")
        # Behind a proxy, outside names often don't resolve here at all.
        is_internal = bool(addresses) and self._policy.lists_addresses(addresses)
        return [None] if self._has_proxy and not is_internal else list(addresses)


def _hops(url: Url, addresses: list[str | None]) -> list[Hop]:
    return [
        Hop(url.scheme, url.host, url.port, address, has_fallback=place < len(addresses))
        for place, address in enumerate(addresses, 1)
    ]
