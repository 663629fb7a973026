"""A test ping: the caller itself records and sends it, so it waits behind no backlog and needs no worker."""

import time
from contextlib import aclosing

import msgspec

from rowcast.adapters.delivering.recording import Report, save_report
from rowcast.adapters.delivering.services import Services
from rowcast.adapters.http import Sender
from rowcast.adapters.postgres.database import Connection, Database, fetch_documents, fetch_value
from rowcast.adapters.postgres.queries import load_queries
from rowcast.adapters.targets.registry import subscription_kinds
from rowcast.core.delivery.attempts import DueDelivery, record_attempt
from rowcast.core.delivery.retries import RetryPolicy
from rowcast.core.delivery.subscribers import Subscriber
from rowcast.core.errors import Conflict, NotFound
from rowcast.core.events.event import OPERATORS_STORE, LoggedEvent
from rowcast.core.events.ids import fresh_ids, rising_ids
from rowcast.core.events.public import LoggedPublicEvent, SampleEvent
from rowcast.core.routing.batch_plan import Tally
from rowcast.core.settings import Settings

QUERIES = load_queries("ping")
PING_TYPE = "test.ping"


async def send_test(
    database: Database,
    settings: Settings,
    sender: Sender,
    subscription_id: str,
    actor: str,
    sample: SampleEvent | None = None,
) -> tuple[str, str]:
    """Gives the ids of the delivery and the event, after the first attempt.

    A public subscription gets `sample`, if there is one, in place of the ping.
    """
    async with database.connection() as connection, connection.transaction():
        found = await fetch_value(connection, QUERIES["subscription"], {"id": subscription_id})
        if not found:
            raise NotFound("There is no such subscription.")
        kind = subscription_kinds(settings)[msgspec.json.decode(found, type=Subscriber).kind]
        subscriber = msgspec.json.decode(found, type=kind.fields)
        delivery = await _record_ping(connection, settings, subscriber, actor, sample)

    started_at = time.time()
    services = Services(settings, database, sender)
    async with aclosing(services.clients):
        outcome = await kind.open_courier(subscriber, services).attempt(delivery)
    policy = RetryPolicy.of(subscriber, settings.retry_schedule)
    report = Report()
    report.add(subscriber.id, [record_attempt(delivery, outcome, policy, started_at, time.time())])

    async with database.connection() as connection, connection.transaction():
        if outcome.wait_seconds is None:
            for query in ("count_failure" if outcome.error else "count_success", "note_change"):
                await connection.execute(QUERIES[query], {"subscriber_id": subscriber.id})
        await save_report(connection, None, report)
    return delivery.id, delivery.event.id


async def _record_ping(
    connection: Connection, settings: Settings, subscriber: Subscriber, actor: str, sample: SampleEvent | None
) -> DueDelivery:
    assert subscriber.store, "every subscription has a store"
    store_id = OPERATORS_STORE if subscriber.all_stores else subscriber.store.id
    await connection.execute(load_queries("matching")["lock_log"])
    ((last_id, now, is_restored),) = await (await connection.execute(QUERIES["head"])).fetchall()
    if settings.hold:
        raise Conflict("Sending is held by ROWCAST_HOLD. Unset it to send.")
    if is_restored:
        raise Conflict(
            "Sending is held, as this database is a restored copy. Run `rowcast doctor --adopt` to send."
        )

    event_id, delivery_id = next(rising_ids(last_id, now)), next(fresh_ids(now))
    data = msgspec.json.encode({"subscriptionId": subscriber.id, "name": subscriber.name}).decode()
    sample = sample or SampleEvent(PING_TYPE, subscriber.id, data)
    parameters = {
        **sample._asdict(),
        "event_id": event_id,
        "delivery_id": delivery_id,
        "subscriber_id": subscriber.id,
        "store_id": store_id,
        "now": now,
        "actor": actor,
        "tallies": msgspec.json.encode([Tally(store_id, PING_TYPE, 1, 0, event_id)]).decode(),
        "due_in": subscriber.timeout_ms / 1000 + 15,
    }
    event: LoggedEvent
    if subscriber.is_public:
        (event,) = await fetch_documents(connection, LoggedPublicEvent, QUERIES["append_public"], parameters)
    else:
        (event,) = await fetch_documents(connection, LoggedEvent, QUERIES["append"], parameters)
        await connection.execute(QUERIES["advance"], parameters)
    await connection.execute(QUERIES["add_delivery"], parameters)
    return DueDelivery(delivery_id, sample.type, 0, None, event)
