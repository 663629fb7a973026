"""Reads ROWCAST_SMTP_URL and ROWCAST_EMAIL_FROM."""

from dataclasses import dataclass, field
from ipaddress import ip_address
from typing import Literal
from urllib.parse import unquote, urlsplit

from rowcast.core.errors import InvalidInput
from rowcast.core.flows.mail import Mailbox, read_sender
from rowcast.core.settings import Settings

Encryption = Literal["tls", "starttls", "starttls_if_offered"]
_PORTS = {"smtp": 587, "smtp+starttls": 587, "smtps": 465}
_EXAMPLES = {
    "ROWCAST_SMTP_URL": "smtp://user:password@mail.example.com:587",
    "ROWCAST_EMAIL_FROM": "shop@example.com",
}


@dataclass(frozen=True)
class SmtpSettings:
    host: str
    port: int
    encryption: Encryption
    username: str | None
    password: str | None = field(repr=False)
    sender: Mailbox

    @classmethod
    def of(cls, settings: Settings) -> "SmtpSettings":
        if not (settings.smtp_url and settings.email_from):
            given = zip(_EXAMPLES.items(), (settings.smtp_url, settings.email_from), strict=True)
            wanted = " and ".join(f"{name} (such as {like})" for (name, like), value in given if not value)
            raise InvalidInput(f"To send email, set {wanted} for the server and its workers.")
        try:
            url = urlsplit(settings.smtp_url)
            port = url.port or _PORTS[url.scheme]
            if (
                url.scheme not in _PORTS
                or not url.hostname
                or url.path.strip("/")
                or url.query
                or url.fragment
            ):
                raise ValueError
        except (ValueError, KeyError):
            raise InvalidInput(
                "ROWCAST_SMTP_URL is smtp://, smtp+starttls:// or smtps://, then user:password@host:port "
                "and no more. Percent-encode any of / ? # [ ] % in the user and the password."
            ) from None

        encryption: Encryption = "starttls_if_offered"
        # A server on port 465 expects TLS at once, so a client that waited for a plain greeting would hang.
        if url.scheme == "smtps" or port == _PORTS["smtps"]:
            encryption = "tls"
        elif url.scheme == "smtp+starttls" or (url.username and not _is_loopback(url.hostname)):
            encryption = "starttls"
        username, password = (
            (unquote(url.username), unquote(url.password or "")) if url.username else (None, None)
        )
        return cls(url.hostname, port, encryption, username, password, read_sender(settings.email_from))


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
