"""Hands a mail to the SMTP server."""

import asyncio
import socket
import ssl
from contextlib import suppress
from functools import cache

import aiosmtplib

from rowcast.adapters.http.opening import read_certificates
from rowcast.core.delivery.attempts import Outcome
from rowcast.core.flows.mail import Mail
from rowcast.core.flows.smtp_settings import SmtpSettings

TIMEOUT_SECONDS = 30
_GOODBYE_SECONDS = 1
ACCEPTED = 250


async def send_mail(
    server: SmtpSettings, ca_file: str | None, mail: Mail, settled: dict[str, int]
) -> Outcome:
    """Sends the mail to those of its recipients that are not in `settled`.

    Each one that the server accepts, or refuses for good, is added to `settled` with its SMTP code. The text
    of the server's replies is never kept, as it tends to repeat addresses.
    """
    codes = {}
    if recipients := [address for address in mail.recipients if address not in settled]:
        answer = await _send(server, ca_file, mail, recipients)
        if isinstance(answer, Outcome):
            return answer
        codes = answer
    deferred = {address: code for address, code in codes.items() if _is_temporary(code)}
    settled.update({address: code for address, code in codes.items() if address not in deferred})
    if deferred:
        detail = f"The SMTP server put off {len(deferred)} of {len(mail.recipients)} recipients."
        return Outcome(f"smtp_{min(deferred.values())}", error_detail=detail)
    if (code := min(settled[address] for address in mail.recipients)) != ACCEPTED:
        # Nobody got the mail, so a manual retry should try everyone again.
        settled.clear()
        return Outcome(f"smtp_{code}", error_detail="The SMTP server refused every recipient.", final=True)
    return Outcome()


def _is_temporary(code: int) -> bool:
    # 530 asks for a login, which a change of the settings mends.
    return code != ACCEPTED and (code < 500 or code == 530)


async def _send(
    server: SmtpSettings, ca_file: str | None, mail: Mail, recipients: list[str]
) -> dict[str, int] | Outcome:
    """Gives each recipient's SMTP code, or a failure that concerns them all."""
    client = aiosmtplib.SMTP(
        hostname=server.host,
        port=server.port,
        use_tls=server.encryption == "tls",
        start_tls=False,
        tls_context=_tls_context(ca_file),
        local_hostname=_ehlo_name(mail),
    )
    try:
        async with asyncio.timeout(TIMEOUT_SECONDS):
            if not await _connect(client, server):
                return Outcome("smtp_tls", error_detail="The SMTP server does not offer STARTTLS.")
            if server.username:
                await client.login(server.username, server.password or "")
            refused, _ = await client.sendmail(mail.sender, recipients, mail.content)
        with suppress(aiosmtplib.SMTPException, OSError):
            await client.quit(timeout=_GOODBYE_SECONDS)
    except aiosmtplib.SMTPRecipientsRefused as error:
        return {refusal.recipient: refusal.code for refusal in error.recipients}
    except (aiosmtplib.SMTPException, OSError) as error:
        return _failure(error)
    finally:
        client.close()
    return {address: refused[address].code if address in refused else ACCEPTED for address in recipients}


def _ehlo_name(mail: Mail) -> str:
    """The name to greet the server with. Many refuse one with no domain, such as a container's host name.

    aiosmtplib's default would ask DNS for this machine's name on every connection.
    """
    name = socket.gethostname()
    return name if "." in name else mail.sender.rpartition("@")[2]


async def _connect(client: aiosmtplib.SMTP, server: SmtpSettings) -> bool:
    """Connects, and starts TLS if it can. Gives False if TLS is required and the server doesn't offer it."""
    await client.connect()
    if server.encryption == "tls":
        return True
    await client.ehlo()
    if client.supports_extension("starttls"):
        await client.starttls()
        return True
    return server.encryption == "starttls_if_offered"


def _failure(error: Exception) -> Outcome:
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
