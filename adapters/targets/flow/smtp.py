"""Hands a mail to the SMTP server."""

import asyncio
import logging
import socket
import ssl
from contextlib import suppress
from functools import cache

import aiosmtplib

from rowcast.adapters.http.opening import read_certificates
from rowcast.core.delivery.attempts import Outcome
from rowcast.core.flows.mail import Mail
from rowcast.core.flows.smtp_settings import SmtpSettings

logger = logging.getLogger(__name__)
TIMEOUT_SECONDS = 30
_GOODBYE_SECONDS = 1


async def send_mail(server: SmtpSettings, ca_file: str | None, mail: Mail) -> Outcome:
    """The server's own words are never kept, as they tend to repeat addresses."""
    client = aiosmtplib.SMTP(
        hostname=server.host,
        port=server.port,
        use_tls=server.encryption == "tls",
        start_tls=False,
        tls_context=_tls_context(ca_file),
        # The default asks DNS for this machine's name, on every connection.
        local_hostname=socket.gethostname(),
    )
    try:
        async with asyncio.timeout(TIMEOUT_SECONDS):
            if not await _connect(client, server):
                return Outcome("smtp_tls", error_detail="The SMTP server does not offer STARTTLS.")
            if server.username:
                await client.login(server.username, server.password or "")
            refused, _ = await client.sendmail(mail.sender, mail.recipients, mail.content)
        if refused:
            # Sending again would repeat the mail for the others.
            logger.warning(
                "The SMTP server refused some of a mail's recipients", extra={"count": len(refused)}
            )
        with suppress(aiosmtplib.SMTPException, OSError):
            await client.quit(timeout=_GOODBYE_SECONDS)
    except (aiosmtplib.SMTPException, OSError) as error:
        return _failure(error)
    finally:
        client.close()
    return Outcome()


async def _connect(client: aiosmtplib.SMTP, server: SmtpSettings) -> bool:
    """False if the connection must be encrypted and can't be."""
    await client.connect()
    if server.encryption == "tls":
        return True
    await client.ehlo()
    if client.supports_extension("starttls"):
        await client.starttls()
        return True
    return server.encryption == "starttls_if_offered"


def _failure(error: Exception) -> Outcome:
    if isinstance(error, aiosmtplib.SMTPRecipientsRefused):
        code = min(refusal.code for refusal in error.recipients)
        # 530 asks for a login, which a change of the settings mends.
        final = code >= 500 and code != 530
        return Outcome(f"smtp_{code}", error_detail="The SMTP server refused every recipient.", final=final)
    if isinstance(error, aiosmtplib.SMTPAuthenticationError):
        return Outcome(
            f"smtp_{error.code}", error_detail="The SMTP server refused the login in ROWCAST_SMTP_URL."
        )
    if isinstance(error, aiosmtplib.SMTPResponseException):
        return Outcome(f"smtp_{error.code}", error_detail="The SMTP server refused the mail.")
    if isinstance(error, ssl.SSLError) or isinstance(error.__cause__, ssl.SSLError):
        detail = "TLS failed. Check the scheme of ROWCAST_SMTP_URL, and name a private CA in ROWCAST_CA_FILE."
        return Outcome("smtp_tls", error_detail=detail)
    if isinstance(error, TimeoutError):
        return Outcome("timeout", error_detail=f"The SMTP server took more than {TIMEOUT_SECONDS} seconds.")
    if isinstance(error, OSError):
        return Outcome("network", error_detail="The SMTP server could not be reached, or hung up.")
    return Outcome("smtp_login", error_detail="The SMTP server offers no PLAIN, LOGIN or CRAM-MD5 login.")


@cache
def _tls_context(ca_file: str | None) -> ssl.SSLContext:
    context = ssl.create_default_context()
    if ca_file:
        context.load_verify_locations(cadata=read_certificates(ca_file))
    return context
