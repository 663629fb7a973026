"""The publish action."""

import psycopg
from psycopg.types.json import Jsonb

from rowcast.adapters.postgres.database import Connection
from rowcast.adapters.targets.flow.chains import make_room_to_publish
from rowcast.adapters.targets.flow.run import QUERIES, Run
from rowcast.core.delivery.attempts import Outcome
from rowcast.core.errors import InvalidInput
from rowcast.core.events.bus_topics import check_bus_topic
from rowcast.core.flows import Publish
from rowcast.core.flows.checks import blaming
from rowcast.core.flows.templates import Parser, map_texts


async def check_publishable(connection: Connection, event_type: str) -> None:
    """Raises InvalidInput for a type that can't be published, without quoting it: it may be row data."""
    try:
        await connection.execute(QUERIES["check_event_type"], {"type": event_type})
    except psycopg.errors.InvalidParameterValue:
        raise InvalidInput(
            "A published type is <resource>.<verb> in a-z, 0-9 and _, and neither one of Rowcast's own "
            "nor a tracked table's created, updated, deleted, truncated, snapshot or erased."
        ) from None


async def publish(run: Run, action: Publish, parse: Parser) -> Outcome | None:
    """Gives an outcome only if the run's chain has no room for the event."""
    topic, event_type = parse(action.topic).fill(run.values), parse(action.event_type).fill(run.values)
    try:
        check_bus_topic(topic)
    except InvalidInput:
        # The original message quotes the topic, which may be row data here.
        raise InvalidInput("topic: Filled in, it is not a bus topic such as infra.alerts.") from None
    async with run.database.connection() as connection:
        with blaming("eventType"):
            await check_publishable(connection, event_type)
        if refusal := await make_room_to_publish(connection, run, topic, event_type):
            return refusal
    payload = map_texts(action.payload, lambda text, _: parse(text, in_payload=True).value(run.values), "")
    is_about_same_resource = event_type.partition(".")[0] == run.event.resource
    message = {
        "store_id": run.event.store_id,
        "topic": topic,
        "type": event_type,
        "resource_id": run.event.resource_id if is_about_same_resource else None,
        "payload": Jsonb(payload),
        "chain_id": run.chain_id,
        "cause_id": run.event.id,
    }
    async with run.finishing_action() as connection:
        await connection.execute(QUERIES["publish"], message)
    return None
