"""Creating, reading, editing and deleting subscriptions."""

from msgspec import UNSET, convert, structs, to_builtins
from psycopg.types.json import Jsonb

from rowcast.adapters.postgres.database import Connection, fetch_all, fetch_one
from rowcast.adapters.postgres.queries import load_queries
from rowcast.adapters.targets.registry import subscription_kinds
from rowcast.api.operations.base.context import Context, operation
from rowcast.api.operations.base.etags import make_etag
from rowcast.api.operations.base.idempotency import IdempotencyKey, reading_earlier_object, take_key
from rowcast.api.operations.base.inputs import Input
from rowcast.api.operations.subscriptions import public_limits, subscribers
from rowcast.api.operations.subscriptions.all_stores import check_may_serve_all_stores, lists_all_stores
from rowcast.api.operations.subscriptions.batch_shapes import Batch
from rowcast.api.operations.subscriptions.request_settings import (
    JSON_COLUMNS,
    as_saved,
    check_url_has_no_paths,
    keep_credentials,
    show_credentials,
)
from rowcast.api.operations.subscriptions.shapes import (
    NewSubscription,
    NewTarget,
    Rotation,
    Subscription,
    SubscriptionChanges,
    SubscriptionList,
    Target,
)
from rowcast.api.operations.subscriptions.stored_secrets import (
    convert_secrets,
    decrypted,
    encrypted,
    stored_form,
)
from rowcast.api.operations.subscriptions.subscribers import Columns
from rowcast.api.operations.subscriptions.target_columns import (
    check_kind_fits,
    check_may_save,
    foreign_columns,
)
from rowcast.core.encryption import is_encrypted
from rowcast.core.errors import InvalidInput
from rowcast.core.events.bus_topics import check_bus_topic
from rowcast.core.events.ids import new_id
from rowcast.core.events.topics import check_topics
from rowcast.core.filters import compile_filter
from rowcast.core.webhooks.request_rules import RequestRule
from rowcast.core.webhooks.signing import new_secret, standard_secret
from rowcast.core.webhooks.urls import parse_url

QUERIES = load_queries("subscriptions")
HIDDEN = "[redacted]"
# Changing one of these sends other events, or sends them elsewhere.
ROUTING_COLUMNS = frozenset({"url", "topics", "filter", "bus_topic", "requests"})


@operation("settings:read", portal=True)
async def list_subscriptions(context: Context) -> SubscriptionList:
    """List the store's subscriptions, oldest first."""
    async with context.connection() as connection:
        return SubscriptionList(await read_subscriptions(context, connection))


@operation("settings:read", portal=True)
async def get_subscription(context: Context, subscription_id: str) -> Subscription:
    """Get a subscription."""
    async with context.connection() as connection:
        return _present(context, await find_subscription(context, connection, subscription_id))


@operation("settings:write", "events:read", portal=True)
async def create_subscription(
    context: Context,
    new: NewSubscription,
    *,
    record_topics: bool = False,
    idempotency_key: IdempotencyKey | None = None,
) -> Subscription:
    """Create a subscription. It gets every matching event committed from now on."""
    columns = checked_draft(context, new)
    columns |= {
        "id": new_id(),
        "store_id": None if new.all_stores else context.store_id,
        "name": new.name or (columns["topic"] or parse_url(columns["url"]).host)[:80],
        "secret": new.target.secret or new_secret(),
        "record_topics": record_topics,
        "from_portal": context.caller.is_portal,
    }
    async with context.transaction() as connection:
        if earlier_id := await take_key(context, connection, idempotency_key, columns["id"]):
            with reading_earlier_object():
                return _present(context, await find_subscription(context, connection, earlier_id))
        await subscribers.reserve_place(
            context, connection, "subscription", public=columns["public"], all_stores=new.all_stores
        )
        await connection.execute(QUERIES["insert"], _as_parameters(context, columns))
        return _present(context, await find_subscription(context, connection, columns["id"]))


@operation("settings:write", portal=True)
async def update_subscription(
    context: Context,
    subscription_id: str,
    changes: SubscriptionChanges,
    *,
    record_topics: bool | None = None,
    if_match: str | None = None,
) -> Subscription:
    """Edit, pause or resume a subscription. Changing its events or its URL also needs events:read."""
    given = _columns_of(changes)
    given.pop("catch_up", None)
    subscribers.check_catch_up(changes.enabled, changes.catch_up)
    async with context.transaction() as connection:
        await subscribers.lock_for_edit(context, connection, "subscription", subscription_id, if_match)
        old = await find_subscription(context, connection, subscription_id)
        for name, field in (("public", "public"), ("all_stores", "allStores")):
            if given.get(name, old[name]) != old[name]:
                message = f"`{field}` is fixed at creation. Create another subscription."
                raise InvalidInput(message, field=field)
        if changes.keep_responses is None:
            given["keep_responses"] = old["public"]
        if "headers" in given:
            # A token without settings:write reads header values as HIDDEN. Sending that back keeps them.
            given["headers"] = {
                name: old["headers"].get(name, value) if value == HIDDEN else value
                for name, value in given["headers"].items()
            }
        given = keep_credentials(given, old)
        changed = {name: value for name, value in given.items() if not subscribers.is_same(value, old[name])}
        # Only a new URL is refused, so that a subscription from 1.0 with such a one can still be resumed.
        check_url_has_no_paths(changed.get("url", ""))
        if ROUTING_COLUMNS & changed.keys():
            context.caller.require("events:read")
        columns = old | changed
        kinds = subscription_kinds(context.runtime.settings)
        if changed.keys() - {"enabled"}:
            check_may_save(context.caller, kinds, old["target_kind"], columns["target_kind"])
        # A change of kind drops what only the old kind used.
        for name in foreign_columns(kinds, columns["target_kind"]).keys() - given.keys():
            columns[name] = _default_columns()[name]
        resumes = changed.get("enabled", False)
        if columns["target_kind"] != "agent" and not given.get("bearer"):
            columns["bearer"] = None
        # Resuming checks every column: one made in SQL may have been disabled for a bad URL or filter.
        _check(context, _without_kept_ciphertext(columns if resumes else changed, old), columns)
        columns["skips_missed"] = subscribers.skips_missed_events(old, changes.enabled, changes.catch_up)
        # A customer who renames one takes it over. Its new name must not be mistaken for one of the team's.
        if context.caller.is_portal and "name" in changed:
            columns["from_portal"] = True
        if record_topics is not None and not old["public"]:
            columns["record_topics"] = record_topics
        if changed or columns["record_topics"] != old["record_topics"]:
            await connection.execute(QUERIES["update"], _as_parameters(context, columns))
        return _present(context, await find_subscription(context, connection, subscription_id))


@operation("settings:write", portal=True)
async def rotate_secret(
    context: Context, subscription_id: str, rotation: Rotation, *, if_match: str | None = None
) -> Subscription:
    """Replace the signing secret. The old one also signs for 24 hours, unless `expireOld` is set."""
    async with context.transaction() as connection:
        await subscribers.lock_for_edit(context, connection, "subscription", subscription_id, if_match)
        row = await find_subscription(context, connection, subscription_id)
        await subscribers.rotate_secret(context, connection, row, rotation)
        return _present(context, await find_subscription(context, connection, subscription_id))


@operation("settings:write", portal=True)
async def delete_subscription(context: Context, subscription_id: str, *, if_match: str | None = None) -> None:
    """Delete a subscription. Its pending deliveries fail as `missing`."""
    async with context.transaction() as connection:
        await subscribers.delete(context, connection, "subscription", subscription_id, if_match)


async def read_subscriptions(context: Context, connection: Connection) -> list[Subscription]:
    selection = subscribers.reach_of(context) | {"id": None, "operator": lists_all_stores(context)}
    rows: list[Columns] = await fetch_all(connection, dict, QUERIES["select"], selection)
    return [_present(context, decrypted(context, row)) for row in rows]


async def find_subscription(context: Context, connection: Connection, subscription_id: str) -> Columns:
    selection = {"id": subscription_id, **subscribers.reach_of(context)}
    row: Columns | None = await fetch_one(connection, dict, QUERIES["select"], selection)
    if row is None:
        raise subscribers.not_found("subscription")
    return decrypted(context, row)


def checked_draft(context: Context, new: NewSubscription) -> Columns:
    """The columns of a subscription that is not saved yet."""
    if new.all_stores:
        check_may_serve_all_stores(context)
    columns = _columns_of(new)
    columns["public"] = public_limits.is_public(context.caller, new.public)
    if new.keep_responses is None:
        columns["keep_responses"] = columns["public"]
    check_may_save(context.caller, subscription_kinds(context.runtime.settings), new.target.kind)
    check_url_has_no_paths(columns["url"])
    _check(context, columns, columns)
    return columns


def _given_fields(given: Input) -> Columns:
    return {name: value for name, value in structs.asdict(given).items() if value is not UNSET}


def _columns_of(given: NewSubscription | SubscriptionChanges) -> Columns:
    columns = _given_fields(given)
    if target := columns.pop("target", None):
        columns |= {
            "target_kind" if name == "kind" else name: value for name, value in _given_fields(target).items()
        }
    if columns.get("batch"):
        columns["batch"] = to_builtins(columns["batch"])
    # Values are often pasted with a space or a line break around them.
    for name in ("name", "url", "bearer", "connection", "topic"):
        if columns.get(name):
            columns[name] = columns[name].strip()
    return columns | {name: as_saved(columns[name]) for name in JSON_COLUMNS if name in columns}


def _default_columns() -> Columns:
    return _columns_of(NewSubscription(topics=[], target=NewTarget()))


def _without_kept_ciphertext(columns: Columns, old: Columns) -> Columns:
    """A saved secret that can't be decrypted is kept as it is, so the checks get a stand-in for it."""
    return convert_secrets(
        columns,
        lambda path, value: HIDDEN if is_encrypted(value) and stored_form(old, path, value) else value,
    )


def _check(context: Context, new: Columns, columns: Columns) -> None:
    """Checks the values in `new`. `columns` is the whole subscription as it would be saved."""
    if new.get("name") is not None:
        subscribers.checked_name(new["name"])
    if "topics" in new:
        check_topics(new["topics"])
    compile_filter(new.get("filter"))
    if new.get("bus_topic") is not None:
        check_bus_topic(new["bus_topic"], "busTopic")
    if columns["public"]:
        public_limits.check_public_limits(new)
    kinds = subscription_kinds(context.runtime.settings)
    check_kind_fits(kinds, columns, _default_columns())
    kinds[columns["target_kind"]].check_fields(new, columns)


def _as_parameters(context: Context, columns: Columns) -> Columns:
    columns = encrypted(context, columns)
    columns |= {"batch": columns["batch"] and Jsonb(columns["batch"])}
    columns |= {name: Jsonb(columns[name]) for name in JSON_COLUMNS if columns[name] is not None}
    filter = columns["filter"]
    return columns | {"filter": Jsonb(filter) if filter else None, "headers": Jsonb(columns["headers"])}


def _present(context: Context, row: Columns) -> Subscription:
    target = Target(row["target_kind"], row["url"])
    for name in ("connection", "topic", "max_length"):
        setattr(target, name, row[name] or UNSET)
    show_credentials(target, row)
    if target.kind == "agent":
        target.bearer_set = row["bearer"] is not None
    shown = {name: row[name] for name in Subscription.__struct_fields__ if name != "target"}
    shown["batch"] = convert(row["batch"], Batch | None)
    # A broker's messages are not signed.
    if target.url and (secret := subscribers.shown_secret(context, row)):
        target.secret, target.standard_secret = secret, standard_secret(secret)
    shown["requests"] = convert(row["requests"], list[RequestRule] | None)
    may_see = "settings:write" in context.caller.scopes
    shown["headers"] = {
        name: value if may_see and not is_encrypted(value) else HIDDEN
        for name, value in row["headers"].items()
    }
    subscription = Subscription(**shown, target=target)
    subscription.etag = make_etag(row["id"], row["edit_count"])
    return subscription
