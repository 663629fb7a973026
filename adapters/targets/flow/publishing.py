"""The publish action."""

import psycopg
from psycopg.types.json import Jsonb

from rowcast.adapters.postgres.database import Connection
from rowcast.adapters.targets.flow.run import QUERIES, Run
from rowcast.core.errors import InvalidInput
from rowcast.core.events.bus_topics import check_bus_topic
from rowcast.core.flows import Publish
from rowcast.core.flows.checks import blaming
from rowcast.core.flows.templates import Parser, map_texts


async def check_publishable(connection: Connection, event_type: str) -> None:
    """The error doesn't repeat the type, which in a run may be row data."""
    try:
        await connection.execute(QUERIES["check_event_type"], {"type": event_type})
    except psycopg.errors.InvalidParameterValue:
        raise InvalidInput(
            "A published type is <resource>.<verb> in a-z, 0-9 and _, and neither one of Rowcast's own "
            "nor a tracked table's created, updated, deleted, truncated, snapshot or erased."
        ) from None


async def publish(run: Run, action: Publish, parse: Parser) -> None:
    topic, event_type = parse(action.topic).fill(run.values), parse(action.event_type).fill(run.values)
    try:
        check_bus_topic(topic)
    except InvalidInput:
        # Its own message repeats the topic, which here is row data.
        raise InvalidInput("topic: Filled in, it is not a bus topic such as infra.alerts.") from None
    with blaming("eventType"):
        async with run.database.connection() as connection:
            await check_publishable(connection, event_type)
    payload = map_texts(action.payload, lambda text, _: parse(text, in_payload=True).value(run.values), "")
    is_about_same_resource = event_type.partition(".")[0] == run.event.resource
    message = {
        "store_id": run.event.store_id,
        "topic": topic,
        "type": event_type,
        "resource_id": run.event.resource_id if is_about_same_resource else None,
        "payload": Jsonb(payload),
    }
    async with run.finishing_action() as connection:
        await connection.execute(QUERIES["publish"], message)
