"""Builds an email action's message. No value from an event can add a header or a recipient to it."""

import html
import re
from dataclasses import dataclass
from datetime import datetime
from email.header import Header
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import format_datetime, formataddr

import idna

from rowcast.core.errors import InvalidInput
from rowcast.core.flows.shapes import Email, listed
from rowcast.core.flows.templates import Parser, Template, Values, literal, one_line

MAX_RECIPIENTS = 50
# SMTP allows 998 characters in a line.
_LONGEST_HEADER = 900
_LONGEST_NAME = 100
# Headers are set raw and never refolded, or the library would decode =?utf-8?q?=0A?= into a line break.
_POLICY = SMTP.clone(refold_source="none", cte_type="7bit")
# Takes the place of each {{path}} while a list of recipients is split. Saved text never contains it.
_GAP = "\0"
_ENTRY = re.compile(r'(?:"[^"]*"|[^,;\n])+')
_NAMED = re.compile(r"(?P<name>[^<>]*)<(?P<address>[^<>]*)>")
_ATOM = r"[A-Za-z0-9!#$%&'*+/=?^_`{|}~-]+"
_ADDRESS = re.compile(rf"(?P<local>{_ATOM}(?:\.{_ATOM})*)@(?P<domain>[\w.-]+)")


@dataclass(frozen=True)
class Mailbox:
    name: str
    address: str

    @property
    def header(self) -> str:
        if _is_plain(self.name):
            return formataddr((self.name, self.address))
        return f"{Header(self.name, 'utf-8').encode()} <{self.address}>"


@dataclass(frozen=True)
class Mail:
    sender: str
    recipients: list[str]
    content: bytes


def split_recipients(to: str | list[str], parse: Parser) -> list[tuple[Template, Template]]:
    """Gives templates for each recipient's name and address.

    The list is split before values are filled in, so a comma or a bracket in a value can't add a recipient.
    """
    recipients = []
    for text in listed(to):
        template = parse(text)
        readers = iter(template.readers)
        outline = "".join(part if isinstance(part, str) else _GAP for part in template.parts)
        for entry in filter(None, map(str.strip, _ENTRY.findall(outline))):
            named = _NAMED.fullmatch(entry)
            halves = []
            for half in (named["name"].strip().strip('"'), named["address"]) if named else ("", entry):
                pieces = re.split(f"({_GAP})", half)
                halves.append(Template(tuple(next(readers) if p == _GAP else p for p in pieces)))
            recipients.append((halves[0], halves[1]))
    if not 1 <= len(recipients) <= MAX_RECIPIENTS:
        raise InvalidInput(f"A mail goes to 1 to {MAX_RECIPIENTS} addresses.")
    return recipients


def read_address(text: str) -> str:
    """Checks one address and gives it with an ASCII domain. Errors don't quote it, as it may be row data."""
    text = text.strip()
    if not text:
        raise InvalidInput("The address is empty.")
    if len(text) <= 254 and "=?" not in text and (found := _ADDRESS.fullmatch(text)):
        try:
            return f"{found['local']}@{idna.encode(found['domain'], uts46=True).decode()}"
        except idna.IDNAError:
            pass
    raise InvalidInput("This is not one address such as ada@example.com, with only ASCII before the @.")


def read_sender(setting: str) -> Mailbox:
    try:
        (((name,), (address,)),) = ((n.parts, a.parts) for n, a in split_recipients(setting, literal))
        return Mailbox(one_line(str(name)), read_address(str(address)))
    except (InvalidInput, ValueError):
        raise InvalidInput("ROWCAST_EMAIL_FROM takes one address, such as Shop <shop@example.com>.") from None


def build_mail(
    action: Email, parse: Parser, values: Values, *, sender: Mailbox, key: str, now: datetime
) -> Mail:
    """`key` becomes the Message-ID. Keep it the same in every attempt, so that mailboxes can drop repeats."""
    try:
        mailboxes = [
            Mailbox(one_line(name.fill(values))[:_LONGEST_NAME], read_address(address.fill(values)))
            for name, address in split_recipients(action.to, parse)
        ]
    except InvalidInput as error:
        raise InvalidInput(f"to: {error.message}") from None
    subject = one_line(parse(action.subject).fill(values))[:_LONGEST_HEADER]

    message = EmailMessage(_POLICY)
    message.set_raw("From", sender.header)
    message.set_raw("To", ",\n ".join(mailbox.header for mailbox in mailboxes))
    message.set_raw(
        "Subject", subject if _is_plain(subject) else Header(subject, "utf-8", header_name="Subject").encode()
    )
    message.set_raw("Date", format_datetime(now))
    message.set_raw("Message-ID", f"<{key}@{sender.address.rpartition('@')[2]}>")
    # Keeps out-of-office replies away.
    message.set_raw("Auto-Submitted", "auto-generated")
    message.set_content(parse(action.text).fill(values))
    if action.html:
        message.add_alternative(parse(action.html).fill(values, html.escape), subtype="html")
    return Mail(sender.address, list(dict.fromkeys(box.address for box in mailboxes)), message.as_bytes())


def _is_plain(text: str) -> bool:
    return text.isascii() and "=?" not in text
