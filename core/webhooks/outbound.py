"""The outbound policy: where subscriptions and flows may send requests."""

from collections.abc import Iterable
from ipaddress import ip_address, ip_network
from typing import NamedTuple, Self
from urllib.parse import unquote

import msgspec

from rowcast.core.errors import InvalidInput
from rowcast.core.settings import Settings
from rowcast.core.webhooks.addresses import Address, Network, is_public, unmapped
from rowcast.core.webhooks.urls import Url, parse_authority, parse_url

ECHO_PATH = "/api/events/echo"
# The setting that lists the exceptions, by whether the subscription is public.
_ALLOW_TARGETS = {False: "ROWCAST_ALLOW_TARGETS", True: "ROWCAST_PORTAL_ALLOW_TARGETS"}
_INTERNAL_ENDINGS = ("localhost", "localdomain", "local", "internal", "arpa")


class _AllowedHost(NamedTuple):
    # A host, or "*." and a domain.
    pattern: str
    port: int | None

    def covers(self, url: Url) -> bool:
        if self.port not in (None, url.port):
            return False
        return url.host.endswith(self.pattern[1:]) if self.pattern[0] == "*" else url.host == self.pattern


class OutboundPolicy(msgspec.Struct, frozen=True):
    hosts: tuple[_AllowedHost, ...] = ()
    networks: tuple[Network, ...] = ()
    own: Url | None = None
    # The policy for public subscriptions, which are strangers'. It shares no exception with the team's.
    is_public: bool = False

    @classmethod
    def from_settings(cls, settings: Settings, *, public: bool = False) -> Self:
        listed = settings.portal_allow_targets if public else settings.allow_targets
        entries = [_read_entry(entry, place, _ALLOW_TARGETS[public]) for place, entry in enumerate(listed, 1)]
        return cls(
            is_public=public,
            hosts=tuple(entry for entry in entries if isinstance(entry, _AllowedHost)),
            networks=tuple(entry for entry in entries if not isinstance(entry, _AllowedHost)),
            own=_read_public_url(settings.public_url) if settings.public_url else None,
        )

    def check_url(self, url: str, field: str = "url") -> Url:
        """Applies the rules that need no DNS. Raises InvalidInput with the reason, never the URL."""
        try:
            parsed = parse_url(url)
        except InvalidInput as error:
            raise InvalidInput(error.message, field=field) from None
        if reason := self._refusal(parsed):
            raise InvalidInput(reason, field=field)
        return parsed

    def check_extended(self, url: Url, addition: str) -> Url:
        """Adds to a URL that has passed. The path matters too, as Rowcast's own routes are refused."""
        extended = url.extended(addition)
        if reason := self._refusal(extended):
            raise InvalidInput(reason)
        return extended

    def is_exempt(self, url: Url) -> bool:
        """Whether the operator has allowed this receiver, whatever its name resolves to."""
        return (
            (self._is_echo_sink(url) and not self.is_public)
            or any(host.covers(url) for host in self.hosts)
            or (url.address is not None and self._in_allowed_range(url.address))
        )

    def permits_addresses(self, addresses: Iterable[str]) -> bool:
        """Whether a name that is not exempt may be called. One bad address rules out all of them."""
        return all(is_public(each) or self._in_allowed_range(each) for each in map(ip_address, addresses))

    def lists_addresses(self, addresses: Iterable[str]) -> bool:
        """Whether all of them lie in the ranges that the operator has allowed."""
        return all(map(self._in_allowed_range, map(ip_address, addresses)))

    def _refusal(self, url: Url) -> str | None:
        exempt = self.is_exempt(url)
        if exempt and self._is_echo_sink(url):
            return None
        if self.own and url.host == self.own.host and (not exempt or _is_under(url, self.own)):
            if self.is_public:
                return "the host is this service's own"
            return f"the host is Rowcast's own, where only the echo sink ({ECHO_PATH}) may be called"
        if exempt:
            return None
        ending = url.host.rpartition(".")[2]
        if url.address is not None:
            reason = "the host must be a name, not an IP address"
        elif ending in _INTERNAL_ENDINGS:
            reason = f"the host must be public, and {ending} names are not"
        elif ending == url.host:
            reason = "the host must be a full domain name, not a bare one"
        elif url.scheme != "https":
            reason = "the URL must use HTTPS"
        else:
            return None
        return f"{reason} (to call an internal receiver, list its host in {_ALLOW_TARGETS[self.is_public]})"

    def _is_echo_sink(self, url: Url) -> bool:
        own = self.own
        return (
            own is not None
            and (url.scheme, url.host, url.port) == (own.scheme, own.host, own.port)
            and url.path == own.path.rstrip("/") + ECHO_PATH
        )

    def _in_allowed_range(self, address: Address) -> bool:
        return any(address in network or unmapped(address) in network for network in self.networks)


def _is_under(url: Url, base: Url) -> bool:
    return url.port == base.port and unquote(url.path + "/").startswith(unquote(base.path).rstrip("/") + "/")


def _read_public_url(text: str) -> Url:
    try:
        return parse_url(text)
    except InvalidInput as error:
        raise InvalidInput(f"ROWCAST_PUBLIC_URL: {error.message}", field="ROWCAST_PUBLIC_URL") from None


def _read_entry(entry: str, place: int, variable: str) -> _AllowedHost | Network:
    try:
        return _parse_entry(entry.strip())
    except InvalidInput as error:
        # An entry that is a URL may hold a secret, so the error gives its number and not its text.
        message = f"{variable}, entry {place}: {error.message}"
        examples = "billing.internal, localhost:3000, *.svc.cluster.local or 10.0.0.0/8"
        raise InvalidInput(f"{message}. Entries look like {examples}", field=variable) from None


def _parse_entry(entry: str) -> _AllowedHost | Network:
    if "://" in entry:
        raise InvalidInput("give the host alone, not a URL")
    if "/" in entry or (entry.count(":") > 1 and not entry.startswith("[")):
        return _parse_range(entry)
    wildcard = "*." if entry.startswith("*.") else ""
    host, port, address = parse_authority(entry.removeprefix(wildcard))
    if address is not None and wildcard:
        raise InvalidInput("a wildcard goes before a domain, not an IP address")
    if address is not None and port is None:
        return ip_network(address)
    return _AllowedHost(wildcard + host, port)


def _parse_range(entry: str) -> Network:
    try:
        network = ip_network(entry, strict=False)
    except ValueError:
        raise InvalidInput("this is not a valid CIDR range") from None
    address = ip_address(entry.partition("/")[0])
    if address != network.network_address:
        raise InvalidInput(f"write {network} for the whole range, or {address} for the one address")
    return network
