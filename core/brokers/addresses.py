"""A connection URL that may list several servers, as `scheme://user:password@one:9092,two:9092?option=1`."""

from dataclasses import dataclass
from urllib.parse import parse_qsl, unquote, urlsplit


@dataclass(frozen=True, repr=False)
class BrokerAddress:
    scheme: str
    servers: list[str]
    user: str | None
    password: str | None
    options: dict[str, str]

    @classmethod
    def parse(cls, url: str) -> "BrokerAddress":
        """Raises ValueError, with a message that quotes nothing of the URL."""
        try:
            parts = urlsplit(url)
            servers = [server.strip() for server in parts.netloc.rpartition("@")[2].split(",")]
            # Reading a port checks it, which catches a password whose `/`, `?` or `#` was not escaped.
            hosts = [(each.hostname, each.port) for each in (urlsplit(f"//{server}") for server in servers)]
            if not all(name for name, _ in hosts) or parts.fragment or parts.path.strip("/"):
                raise ValueError
        except ValueError:
            raise ValueError("give host:port, and percent-encode the password") from None
        user, password = (part and unquote(part) for part in (parts.username, parts.password))
        return cls(parts.scheme, servers, user, password, dict(parse_qsl(parts.query)))
