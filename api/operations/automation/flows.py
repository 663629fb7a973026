"""Creating, reading, editing and deleting flows."""

import msgspec
from msgspec import UNSET
from psycopg.types.json import Jsonb

from rowcast.adapters.postgres.database import Connection, fetch_all
from rowcast.adapters.postgres.queries import load_queries
from rowcast.adapters.targets.flow.publishing import check_publishable
from rowcast.api.operations.automation.flow_shapes import (
    Flow,
    FlowChanges,
    FlowGuide,
    FlowList,
    FlowReplay,
    NewFlow,
)
from rowcast.api.operations.base.context import Context, operation
from rowcast.api.operations.base.etags import make_etag
from rowcast.api.operations.base.idempotency import IdempotencyKey, reading_earlier_object, take_key
from rowcast.api.operations.subscriptions import subscribers
from rowcast.api.operations.subscriptions.replays import ReplayRange, queue_replay
from rowcast.api.operations.subscriptions.shapes import Rotation
from rowcast.api.operations.subscriptions.stored_secrets import decrypted, encrypted
from rowcast.api.operations.subscriptions.subscribers import Columns
from rowcast.core.errors import InvalidInput
from rowcast.core.events.ids import new_id
from rowcast.core.flows import Action, BusTrigger, EventTrigger, Publish, Trigger, reference
from rowcast.core.flows.checks import ActionChecker, blaming, check_trigger
from rowcast.core.flows.edits import as_shown, tidied, with_kept_bearers
from rowcast.core.flows.smtp_settings import SmtpSettings
from rowcast.core.flows.templates import parse_template
from rowcast.core.webhooks.signing import new_secret, standard_secret

QUERIES = load_queries("flows")


@operation("settings:read")
async def describe_flows(context: Context) -> FlowGuide:
    """Explain how to write a flow: triggers, actions, paths and runs, with examples."""
    try:
        can_send_email = bool(SmtpSettings.of(context.runtime.settings))
    except InvalidInput:
        can_send_email = False
    return FlowGuide(
        summary=reference.SUMMARY,
        triggers=reference.TRIGGERS,
        actions=reference.ACTIONS,
        paths=reference.PATHS,
        topics_and_filters=reference.TOPICS_AND_FILTERS,
        runs=reference.RUNS,
        can_send_email=can_send_email,
        examples=[*reference.EXAMPLES, *(reference.EMAIL_EXAMPLES if can_send_email else ())],
    )


@operation("settings:read")
async def list_flows(context: Context) -> FlowList:
    """List the store's flows, oldest first."""
    async with context.connection() as connection:
        return FlowList([_present(context, row) for row in await _read(context, connection, None)])


@operation("settings:read")
async def get_flow(context: Context, flow_id: str) -> Flow:
    """Get a flow."""
    async with context.connection() as connection:
        return _present(context, await find_flow(context, connection, flow_id))


@operation("settings:write", "events:read")
async def create_flow(
    context: Context, new: NewFlow, *, idempotency_key: IdempotencyKey | None = None
) -> Flow:
    """Create a flow. It runs for every matching event committed from now on."""
    flow_id = new_id()
    columns = {
        "id": flow_id,
        "store_id": context.store_id,
        "name": subscribers.checked_name(new.name),
        **_trigger_columns(new.trigger),
        "enabled": new.enabled,
        "secret": new_secret(),
    }
    async with context.transaction() as connection:
        if earlier_id := await take_key(context, connection, idempotency_key, flow_id):
            with reading_earlier_object():
                return _present(context, await find_flow(context, connection, earlier_id))
        columns["actions"] = await _checked_actions(context, connection, new.actions, [])
        await subscribers.reserve_place(context, connection, "flow")
        await connection.execute(QUERIES["insert"], _as_parameters(context, columns))
        return _present(context, await find_flow(context, connection, flow_id))


@operation("settings:write")
async def update_flow(
    context: Context, flow_id: str, changes: FlowChanges, *, if_match: str | None = None
) -> Flow:
    """Edit, pause or resume a flow. Giving a trigger or actions also needs events:read.

    Runs that have begun keep their actions, until one that has failed is retried by hand.
    """
    subscribers.check_catch_up(changes.enabled, changes.catch_up)
    if changes.trigger is not UNSET or changes.actions is not UNSET:
        context.caller.require("events:read")
    async with context.transaction() as connection:
        await subscribers.lock_for_edit(context, connection, "flow", flow_id, if_match)
        old = await find_flow(context, connection, flow_id)
        columns = dict(old)
        if changes.name is not UNSET:
            columns["name"] = subscribers.checked_name(changes.name)
        if changes.trigger is not UNSET:
            columns |= _trigger_columns(changes.trigger)
        if changes.actions is not UNSET:
            columns["actions"] = await _checked_actions(
                context, connection, changes.actions, columns["actions"]
            )
        if changes.enabled is not UNSET:
            columns["enabled"] = changes.enabled
        if not subscribers.is_same(columns, old):
            columns["skips_missed"] = subscribers.skips_missed_events(old, changes.enabled, changes.catch_up)
            await connection.execute(QUERIES["update"], _as_parameters(context, columns))
        return _present(context, await find_flow(context, connection, flow_id))


@operation("settings:write")
async def rotate_flow_secret(
    context: Context, flow_id: str, rotation: Rotation, *, if_match: str | None = None
) -> Flow:
    """Replace a flow's signing secret. The old one also signs for 24 hours, unless `expireOld` is set."""
    async with context.transaction() as connection:
        await subscribers.lock_for_edit(context, connection, "flow", flow_id, if_match)
        row = await find_flow(context, connection, flow_id)
        await subscribers.rotate_secret(context, connection, row, rotation)
        return _present(context, await find_flow(context, connection, flow_id))


@operation("settings:write")
async def replay_flow(
    context: Context, flow_id: str, wanted: ReplayRange, *, idempotency_key: IdempotencyKey | None = None
) -> FlowReplay:
    """Start new runs for the logged events in a range that match the flow as it is now."""
    async with context.transaction() as connection:
        await find_flow(context, connection, flow_id)
        replay_id = await queue_replay(context, connection, flow_id, wanted, idempotency_key)
    return FlowReplay(replay_id, flow_id, str(wanted.since), wanted.before, wanted.only_missing)


@operation("settings:write")
async def delete_flow(context: Context, flow_id: str, *, if_match: str | None = None) -> None:
    """Delete a flow. Its unfinished runs fail as `missing`. Its notes and tags stay."""
    async with context.transaction() as connection:
        await subscribers.delete(context, connection, "flow", flow_id, if_match)
        await connection.execute(QUERIES["forget_bearers"], {"id": flow_id})


async def find_flow(context: Context, connection: Connection, flow_id: str) -> Columns:
    for row in await _read(context, connection, flow_id):
        return row
    raise subscribers.not_found("flow")


async def _read(context: Context, connection: Connection, flow_id: str | None) -> list[Columns]:
    selection = {"id": flow_id, "store_id": context.store_id}
    rows: list[Columns] = await fetch_all(connection, dict, QUERIES["select"], selection)
    return [
        decrypted(context, row | {"actions": msgspec.convert(row["actions"], list[Action])}) for row in rows
    ]


def _trigger_columns(trigger: Trigger) -> Columns:
    check_trigger(trigger)
    if isinstance(trigger, EventTrigger):
        return {"topics": trigger.topics, "filter": trigger.filter, "bus_topic": None}
    return {"topics": [trigger.event_type], "filter": trigger.filter, "bus_topic": trigger.topic}


async def _checked_actions(
    context: Context, connection: Connection, given: list[Action], old: list[Action]
) -> list[Action]:
    actions = [tidied(action) for action in given]
    ActionChecker(context.runtime.settings, context.runtime.policy, parse_template).check(actions)
    for index, action in enumerate(actions):
        if isinstance(action, Publish) and "{{" not in action.event_type:
            with blaming(f"actions[{index}].eventType"):
                await check_publishable(connection, action.event_type)
    return with_kept_bearers(actions, old)


def _as_parameters(context: Context, columns: Columns) -> Columns:
    columns = encrypted(context, columns)
    filter = columns["filter"]
    return columns | {"filter": Jsonb(filter) if filter else None, "actions": Jsonb(columns["actions"])}


def _present(context: Context, row: Columns) -> Flow:
    trigger: Trigger = EventTrigger(row["topics"], row["filter"])
    if row["bus_topic"] is not None:
        trigger = BusTrigger(row["bus_topic"], row["topics"][0], row["filter"])
    shown: Columns = row | {"trigger": trigger, "actions": as_shown(row["actions"])}
    flow = Flow(**{name: shown[name] for name in Flow.__struct_fields__ if "secret" not in name})
    flow.etag = make_etag(row["id"], row["edit_count"])
    if secret := subscribers.shown_secret(context, row):
        flow.secret, flow.standard_secret = secret, standard_secret(secret)
    return flow
