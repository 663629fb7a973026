"""Applies the outbound policy to each request, picks its address, and turns the result into an Answer."""

import asyncio
import logging
from math import inf
from time import monotonic

import msgspec

from rowcast.adapters.http import failures
from rowcast.adapters.http.failures import InvalidAnswer, Unreachable, is_out_of_files
from rowcast.adapters.http.headers import sendable
from rowcast.adapters.http.resolving import NameCache
from rowcast.adapters.http.transport import Destination, OutgoingRequest, PartialAnswer, Transport
from rowcast.core.errors import InvalidInput
from rowcast.core.webhooks.answers import KEPT_BODY_BYTES, Answer, error_for_status
from rowcast.core.webhooks.outbound import OutboundPolicy
from rowcast.core.webhooks.request_rules import Method
from rowcast.core.webhooks.tls import TlsOptions
from rowcast.core.webhooks.urls import Url

logger = logging.getLogger(__name__)

# The cache of checked URLs needs a bound, because a flow can build a new URL for every event.
_MAX_CHECKED_URLS = 10_000


class _Call(msgspec.Struct, gc=False):
    """The arguments of `Sender.post`."""

    url: str
    headers: dict[str, str]
    body: bytes
    deadline: float
    method: Method
    path: str
    tls: TlsOptions | None


class _CheckedUrl(msgspec.Struct):
    """A URL that has passed the policy, with its permitted addresses in the order to try them."""

    url: Url
    destinations: list[Destination]
    expires: float

    def try_last(self, failed: Destination) -> None:
        if len(self.destinations) > 1:
            others = [each.address for each in self.destinations if each.address != failed.address]
            self.destinations = _destinations(self.url, [*others, failed.address], failed.is_public)


class Sender:
    """One serves a whole process. Requests never queue in it, so slow hosts can't delay healthy ones."""

    def __init__(
        self,
        policy: OutboundPolicy,
        names: NameCache,
        transport: Transport,
        *,
        has_proxy: bool = False,
        public_policy: OutboundPolicy | None = None,
    ) -> None:
        self._policy = policy
        self._names = names
        self._transport = transport
        self._has_proxy = has_proxy
        self._checked_urls: dict[str, _CheckedUrl] = {}
        self._public = self
        if not policy.is_public:
            public_policy = public_policy or OutboundPolicy(own=policy.own, is_public=True)
            self._public = Sender(public_policy, names, transport, has_proxy=has_proxy)

    def for_subscriber(self, is_public: bool) -> "Sender":
        """Public subscriptions have a sender of their own, with its own policy and connections."""
        return self._public if is_public else self

    async def post(
        self,
        url: str,
        headers: dict[str, str],
        body: bytes,
        timeout: float,
        *,
        method: Method = "POST",
        path: str = "",
        tls: TlsOptions | None = None,
        kept_bytes: int = KEPT_BODY_BYTES,
    ) -> Answer:
        """Never raises. `timeout` is in seconds, and covers everything from the look-up to the body.

        `path` is for `Url.extended`. It is apart from `url`, which is checked once for all its requests.
        """
        call = _Call(url, headers, body, monotonic() + timeout, method, path, tls)
        answer = await self._attempt(call, PartialAnswer(kept_bytes=kept_bytes))
        if answer.not_sent:
            await self._transport.free_descriptors()
            answer = await self._attempt(call, PartialAnswer(kept_bytes=kept_bytes))
        return answer

    async def _attempt(self, call: _Call, answer: PartialAnswer) -> Answer:
        checked = self._checked_urls.get(call.url)
        # Why each address that was tried could not be reached.
        reasons: list[str] = []
        try:
            if checked is None or checked.expires <= monotonic():
                async with asyncio.timeout(call.deadline - monotonic()):
                    checked = await self._check_url(call.url, checked)
            url = self._policy.check_extended(checked.url, call.path) if call.path else checked.url
            request = OutgoingRequest(url, sendable(call.headers), call.body, call.deadline, call.method)
            for usual in checked.destinations:
                destination = msgspec.structs.replace(usual, tls=call.tls) if call.tls else usual
                try:
                    await self._transport.post(destination, request, answer)
                    break
                except Unreachable as error:
                    checked.try_last(destination)
                    reasons.append(str(error))
                except (TimeoutError, ConnectionError):
                    checked.try_last(destination)
                    raise
        except Exception as error:
            # A status that has arrived counts, whatever then happened to the body.
            if answer.status is None:
                return _failure(error)
        if answer.status is None:
            return Answer(None, "network", detail=" ".join(dict.fromkeys(reasons)) or failures.UNKNOWN_NAME)
        return Answer(answer.status, error_for_status(answer.status), answer.body, answer.retry_after)

    async def _check_url(self, text: str, expired: _CheckedUrl | None) -> _CheckedUrl:
        url = expired.url if expired else self._policy.check_url(text)
        if url.address is not None:
            checked = _CheckedUrl(url, _destinations(url, [url.host], self._policy.is_public), inf)
        else:
            found = await self._names.resolve(url.host)
            addresses = self._permitted_addresses(url, found.addresses)
            if expired:
                # The earlier order is kept, so that an address that failed is still tried last.
                rank = {each.address: place for place, each in enumerate(expired.destinations)}
                addresses.sort(key=lambda address: rank.get(address, len(rank)))
            checked = _CheckedUrl(url, _destinations(url, addresses, self._policy.is_public), found.expires)
        if len(self._checked_urls) >= _MAX_CHECKED_URLS:
            self._checked_urls.clear()
        self._checked_urls[text] = checked
        return checked

    def _permitted_addresses(self, url: Url, addresses: tuple[str, ...]) -> list[str | None]:
        """The addresses to connect to, where None stands for the proxy."""
        if self._policy.is_exempt(url):
            return list(addresses)
        if not self._policy.permits_addresses(addresses):
            raise InvalidInput("the host resolves to an address that is not public")
        # A name with no address still goes to the proxy, as often only the proxy can resolve public names.
        is_internal = bool(addresses) and self._policy.lists_addresses(addresses)
        return [None] if self._has_proxy and not is_internal else list(addresses)


def _destinations(url: Url, addresses: list[str | None], is_public: bool) -> list[Destination]:
    return [
        Destination(
            url.scheme, url.host, url.port, address, has_fallback=place < len(addresses), is_public=is_public
        )
        for place, address in enumerate(addresses, 1)
    ]


def _failure(error: Exception) -> Answer:
    match error:
        case InvalidInput():
            return Answer(None, "invalid_url")
        case TimeoutError():
            return Answer(None, "timeout")
        case InvalidAnswer():
            return Answer(None, "network", detail=failures.NOT_HTTP)
        case ConnectionError():
            return Answer(None, "network", detail=failures.DROPPED)
        case OSError() if is_out_of_files(error):
            return Answer(None, "network", detail=failures.OUT_OF_FILES, not_sent=True)
    # Only the class is logged, because the message may hold the URL.
    logger.warning("A request failed with an unexpected %s", type(error).__name__)
    return Answer(None, "network")
