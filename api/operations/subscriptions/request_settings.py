"""How the fields of `request_shapes` are saved, kept through an edit, and shown."""

from decimal import Decimal

import msgspec
from msgspec import UNSET

from rowcast.api.operations.subscriptions.request_shapes import ShownClientCertificate, ShownOAuth2
from rowcast.api.operations.subscriptions.shapes import Target
from rowcast.api.operations.subscriptions.stored_secrets import Columns
from rowcast.core.errors import InvalidInput
from rowcast.core.webhooks.credentials import SECRET_MEMBERS
from rowcast.core.webhooks.urls import is_same_origin

JSON_COLUMNS = ("requests", "oauth2", "client_certificate")
_FIELDS = {"oauth2": "target.oauth2", "client_certificate": "target.clientCertificate"}


def as_saved(value: object) -> object:
    """One of the JSON columns' values, as the database will give it back."""
    plain = msgspec.to_builtins(value, builtin_types=(Decimal,))
    if isinstance(plain, dict):
        # Values are often pasted with a space or a line break around them.
        return {name: member and member.strip() for name, member in plain.items()}
    return plain or None


def check_url_has_no_paths(url: str) -> None:
    if "{{" in url:
        raise InvalidInput(
            'A URL takes no {{…}}. Put that part in `requests`: [{"path": "/documents/{{resourceId}}"}].',
            field="target.url",
        )


def keep_credentials(given: Columns, old: Columns) -> Columns:
    """Fills in the secrets that an edit leaves out.

    Whoever can edit a subscription can't read its credentials, so may not send them to a new host.
    """
    url = (old | given)["url"]
    has_new_host = bool(url) and url != old["url"] and not is_same_origin(url, old["url"])
    kept = dict(given)
    for column, member in SECRET_MEMBERS.items():
        wanted, saved, field = given.get(column, old[column]), old[column], f"{_FIELDS[column]}.{member}"
        if wanted is None or (column in given and wanted[member] is not None):
            continue
        if saved is None:
            raise InvalidInput(f"{field} is required.", field=field)
        token_url = wanted.get("tokenUrl")
        if has_new_host or (token_url and not is_same_origin(token_url, saved["tokenUrl"])):
            message = f"The host has changed, so give {field} again, or set {_FIELDS[column]} to null."
            raise InvalidInput(message, field=field)
        if column in given:
            kept[column] = wanted | {member: saved[member]}
    return kept


def show_credentials(target: Target, row: Columns) -> None:
    """Adds all but their secrets to `target`."""
    if row["oauth2"]:
        target.oauth2 = msgspec.convert(row["oauth2"], ShownOAuth2)
    if row["client_certificate"]:
        target.client_certificate = ShownClientCertificate(row["client_certificate"]["certificate"])
    target.ca_certificate = row["ca_certificate"] or UNSET
