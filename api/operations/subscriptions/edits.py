"""Works out a subscription's columns after an edit, and checks them."""

from rowcast.adapters.targets.registry import subscription_kinds
from rowcast.api.operations.base.context import Context
from rowcast.api.operations.subscriptions import subscribers
from rowcast.api.operations.subscriptions.shapes import SubscriptionChanges
from rowcast.api.operations.subscriptions.stored_secrets import Columns, convert_secrets, stored_form
from rowcast.api.operations.subscriptions.subscription_checks import (
    check_columns,
    check_may_save,
    check_url_has_no_paths,
    foreign_columns,
)
from rowcast.api.operations.subscriptions.subscription_columns import columns_of, default_columns
from rowcast.core.encryption import is_encrypted
from rowcast.core.errors import InvalidInput
from rowcast.core.webhooks.credentials import SECRET_MEMBERS
from rowcast.core.webhooks.kept_answers import HIDDEN
from rowcast.core.webhooks.urls import is_same_origin

# Changing one of these sends other events, or sends them elsewhere.
_ROUTING_COLUMNS = frozenset({"url", "topics", "filter", "bus_topic", "requests", "connection", "topic"})
_CREDENTIAL_FIELDS = {"oauth2": "target.oauth2", "client_certificate": "target.clientCertificate"}


def edited_columns(
    context: Context, old: Columns, changes: SubscriptionChanges, record_topics: bool | None
) -> Columns | None:
    """Gives all the columns to save, or None if the edit changes nothing."""
    given = _given_columns(old, changes)
    if record_topics is not None and not old["public"]:
        given["record_topics"] = record_topics
    changed = {name: value for name, value in given.items() if not subscribers.is_same(value, old[name])}
    columns = old | changed
    _check_may_change(context, old, changed)
    # Only a new URL is refused, so that a subscription from 1.0 with such a one can still be resumed.
    check_url_has_no_paths(changed.get("url", ""))

    # A change of kind drops what only the old kind used.
    unused = foreign_columns(subscription_kinds(context.runtime.settings), columns["target_kind"])
    columns |= {name: value for name, value in default_columns().items() if name in unused.keys() - given}
    if columns["target_kind"] != "agent" and not given.get("bearer"):
        columns["bearer"] = None

    # Resuming checks every column: one made in SQL may have been disabled for a bad URL or filter.
    to_check = columns if changed.get("enabled") else changed
    check_columns(context, _without_kept_ciphertext(to_check, old), columns)

    columns["skips_missed"] = subscribers.skips_missed_events(old, changes.enabled, changes.catch_up)
    # A customer who renames one takes it over. Its new name must not be mistaken for one of the team's.
    if context.caller.is_portal and "name" in changed:
        columns["from_portal"] = True
    return columns if changed else None


def _given_columns(old: Columns, changes: SubscriptionChanges) -> Columns:
    """The columns that the edit names, with the saved values where it can't repeat them."""
    given = columns_of(changes)
    given.pop("catch_up", None)
    for name, field in (("public", "public"), ("all_stores", "allStores")):
        if given.get(name, old[name]) != old[name]:
            raise InvalidInput(f"`{field}` is fixed at creation. Create another subscription.", field=field)
    if changes.keep_responses is None:
        given["keep_responses"] = old["public"]
    if "headers" in given:
        # A token without settings:write reads header values as HIDDEN. Sending that back keeps them.
        given["headers"] = {
            name: old["headers"].get(name, value) if value == HIDDEN else value
            for name, value in given["headers"].items()
        }
    return _with_kept_credentials(given, old)


def _check_may_change(context: Context, old: Columns, changed: Columns) -> None:
    if _ROUTING_COLUMNS & changed.keys():
        context.caller.require("events:read")
    # A store may pause and resume a subscription that only an operator can edit.
    if changed.keys() - {"enabled"}:
        check_may_save(context, old["target_kind"], (old | changed)["target_kind"])


def _with_kept_credentials(given: Columns, old: Columns) -> Columns:
    """Fills in the secrets that an edit leaves out.

    Whoever can edit a subscription can't read its credentials, so may not send them to a new host.
    """
    url = (old | given)["url"]
    has_new_host = bool(url) and url != old["url"] and not is_same_origin(url, old["url"])
    kept = dict(given)
    for column, member in SECRET_MEMBERS.items():
        wanted, saved = given.get(column, old[column]), old[column]
        if wanted is None or (column in given and wanted[member] is not None):
            continue
        whole = _CREDENTIAL_FIELDS[column]
        field = f"{whole}.{member}"
        if saved is None:
            raise InvalidInput(f"{field} is required.", field=field)
        token_url = wanted.get("tokenUrl")
        if has_new_host or (token_url and not is_same_origin(token_url, saved["tokenUrl"])):
            message = f"The host has changed, so give {field} again, or set {whole} to null."
            raise InvalidInput(message, field=field)
        if column in given:
            kept[column] = wanted | {member: saved[member]}
    return kept


def _without_kept_ciphertext(columns: Columns, old: Columns) -> Columns:
    """A saved secret that can't be decrypted is kept as it is, so the checks get a stand-in for it."""
    return convert_secrets(
        columns,
        lambda path, value: HIDDEN if is_encrypted(value) and stored_form(old, path, value) else value,
    )
