"""A strict URL parser. Senders use its parts and never the text, so the URL checked is the one called."""

import re
from ipaddress import IPv6Address, ip_address
from urllib.parse import quote, urlsplit

import idna
import msgspec

from rowcast.core.errors import InvalidInput
from rowcast.core.webhooks.addresses import Address

MAX_URL_LENGTH = 4096
_DEFAULT_PORTS = {"http": 80, "https": 443}
_AUTHORITY = re.compile(r"(?P<host>\[[^\]]*\]|[^:\[\]]*)(?::(?P<port>[0-9]{0,5}))?")
_NAME = re.compile(r"(?=.{1,253}\Z)[a-z0-9_-]{1,63}(\.[a-z0-9_-]{1,63})*")
# Resolvers and URL parsers read any host that ends in a number as IPv4: 2130706433, 0x7f.1, 0177.0.0.1.
_NUMBER = re.compile(r"[0-9]+|0x[0-9a-f]*")
# URL parsers disagree about these characters, so a URL with one could pass a check and then go elsewhere.
_AMBIGUOUS = re.compile(r"[\x00-\x1f\x7f\\\ud800-\udfff]")
_LEFT_AS_TYPED = "%/:@!$&()*+,;=[]|"


class Url(msgspec.Struct, frozen=True, cache_hash=True):
    scheme: str
    # Lower-case ASCII, with no brackets and no trailing dot.
    host: str
    port: int
    # Percent-encoded, as is the query, which keeps its "?".
    path: str
    query: str
    # Set where the host is an IP address.
    address: Address | None

    @property
    def bracketed_host(self) -> str:
        return f"[{self.host}]" if ":" in self.host else self.host

    @property
    def authority(self) -> str:
        is_default = self.port == _DEFAULT_PORTS[self.scheme]
        return self.bracketed_host if is_default else f"{self.bracketed_host}:{self.port}"

    @property
    def text(self) -> str:
        return f"{self.scheme}://{self.authority}{self.path}{self.query}"

    def extended(self, addition: str) -> "Url":
        """Adds to the path and the query. `addition` is percent-encoded, and starts with / or ?."""
        path, _, query = addition.partition("?")
        if query:
            query = f"{self.query}&{query}" if self.query else f"?{query}"
        path = self.path.rstrip("/") + path if path else self.path
        return Url(self.scheme, self.host, self.port, path, query or self.query, self.address)

    def __repr__(self) -> str:
        # A webhook's URL is often its only secret.
        return "Url(...)"


def parse_url(text: str) -> Url:
    """Raises InvalidInput with a reason that never quotes the URL."""
    if len(text) > MAX_URL_LENGTH:
        raise InvalidInput(f"the URL is longer than {MAX_URL_LENGTH} characters")
    text = text.strip()
    if _AMBIGUOUS.search(text):
        raise InvalidInput("the URL holds a control character or a backslash")
    try:
        parts = urlsplit(text)
    except ValueError:
        raise InvalidInput("the URL's host is not valid") from None
    if parts.scheme not in _DEFAULT_PORTS or not parts.netloc:
        raise InvalidInput("the URL must start with https:// and a host")
    if "@" in parts.netloc:
        raise InvalidInput("the URL must not hold credentials: send them in a header")
    host, port, address = parse_authority(parts.netloc)
    return Url(
        scheme=parts.scheme,
        host=host,
        port=port or _DEFAULT_PORTS[parts.scheme],
        path=quote(_without_dot_segments(parts.path), safe=_LEFT_AS_TYPED + "'"),
        query="?" + quote(parts.query, safe=_LEFT_AS_TYPED + "?") if parts.query else "",
        address=address,
    )


def is_same_origin(one: str, other: str) -> bool:
    """Whether two URLs are valid, and have the same scheme, host and port."""
    try:
        return len({(url.scheme, url.authority) for url in map(parse_url, (one, other))}) == 1
    except InvalidInput:
        return False


def encode_as_typed(text: str) -> str:
    """Percent-encodes what can't stand in a path or a query, and keeps their punctuation and escapes."""
    return quote(text, safe=_LEFT_AS_TYPED + "?")


def has_dot_segment(path: str) -> bool:
    segments = path.partition("?")[0].lower().replace("%2e", ".").split("/")
    return "." in segments or ".." in segments


def parse_authority(text: str) -> tuple[str, int | None, Address | None]:
    """Reads `host` or `host:port` as the host, the port, and the address if the host is one."""
    match = _AUTHORITY.fullmatch(text)
    if match is None:
        raise InvalidInput("the host or port is not valid")
    port = int(match["port"]) if match["port"] else None
    if port is not None and not 0 < port < 65536:
        raise InvalidInput("the port must be from 1 to 65535")
    host = match["host"]
    if not host.startswith("["):
        host = _ascii_name(host)
        if not _NUMBER.fullmatch(host.rpartition(".")[2]):
            return host, port, None
    try:
        address = IPv6Address(host[1:-1]) if host.startswith("[") else ip_address(host)
    except ValueError:
        raise InvalidInput("the host is an IP address in an unusual spelling, or a broken one") from None
    if "%" in host:
        raise InvalidInput("the host is an IP address with a zone")
    return str(address), port, address


def _ascii_name(host: str) -> str:
    try:
        name = (host.lower() if host.isascii() else idna.encode(host, uts46=True).decode()).removesuffix(".")
    except UnicodeError:
        raise InvalidInput("the host is not a valid international name") from None
    if not _NAME.fullmatch(name):
        raise InvalidInput("the host is not a valid name")
    return name


def _without_dot_segments(path: str) -> str:
    kept: list[str] = []
    dots = ""
    for segment in path.split("/")[1:]:
        dots = segment.lower().replace("%2e", ".")
        if dots == "..":
            del kept[-1:]
        elif dots != ".":
            kept.append(segment)
    if dots in (".", ".."):
        kept.append("")
    return "/" + "/".join(kept)
