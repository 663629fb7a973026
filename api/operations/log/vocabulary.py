"""Everything that a person or an agent needs in order to write a subscription."""

from typing import Annotated, Any

import msgspec
from msgspec import Meta

from rowcast.adapters.postgres.database import fetch_all
from rowcast.adapters.postgres.queries import load_queries
from rowcast.api.operations.access.stores import get_store
from rowcast.api.operations.base.context import Context, operation
from rowcast.api.operations.base.inputs import Output, Timestamp
from rowcast.core.events.event import LoggedEvent, Store
from rowcast.core.filters import reference
from rowcast.core.routing.selectors import Filter
from rowcast.core.webhooks.envelopes import changes_envelope, cloud_event
from rowcast.core.webhooks.subscribers import EnvelopeFormat

QUERIES = load_queries("vocabulary")

VERBS = {
    "created": "A row was inserted.",
    "updated": "A row changed. `changed` lists the fields and `previous` holds their old values.",
    "deleted": "A row was deleted. `data` is the row as it stood.",
    "truncated": "The table was emptied.",
    "snapshot": "A backfill recorded an existing row. No wildcard matches this verb.",
    "erased": "The resource's data was removed from all that Rowcast keeps.",
}
FLOWS = (
    "To act on events without a receiver of your own, use a flow. The MCP tool describe_flows explains them."
)


class SeenTopic(Output):
    type: str
    count: Annotated[int, Meta(description="All that were ever recorded, expired ones too.")]
    last_occurred_at: Timestamp
    bus_topic: Annotated[str | None, Meta(description="Set if its newest event was published on the bus.")]


class ResourceFields(Output):
    resource: str
    tables: list[str]
    fields: Annotated[dict[str, str], Meta(description="Each field of `data`, and its JSON type.")]


class AliasDefinition(Output):
    type: str
    topic: str
    filter: Filter | None
    disabled_reason: str | None


class PatternGuide(Output):
    rules: tuple[str, ...] = reference.PATTERN_RULES
    examples: tuple[reference.PatternExample, ...] = reference.PATTERN_EXAMPLES


class FilterGuide(Output):
    grammar: str = reference.GRAMMAR
    rules: tuple[str, ...] = reference.FILTER_RULES
    examples: tuple[reference.Example, ...] = reference.EXAMPLES


class EnvelopeGuide(Output):
    format: EnvelopeFormat
    description: str
    example: dict[str, Any]


class Vocabulary(Output):
    topics: list[SeenTopic]
    resources: list[ResourceFields]
    verbs: dict[str, str]
    aliases: list[AliasDefinition]
    patterns: PatternGuide
    filters: FilterGuide
    envelopes: list[EnvelopeGuide]
    example_subscription: dict[str, Any]
    flows: str


@operation("events:read")
async def describe_events(context: Context) -> Vocabulary:
    """Describe the store's topics and resources, and how to select and receive their events."""
    selection = {"store_id": context.store_id}
    async with context.connection() as connection:
        topics = await fetch_all(connection, SeenTopic, QUERIES["topics"], selection)
        resources = await fetch_all(connection, ResourceFields, QUERIES["resources"], selection)
        aliases = await fetch_all(connection, AliasDefinition, QUERIES["aliases"])
    envelopes = _envelopes(await get_store(context, context.store_id))
    example = {
        "name": "Paid orders",
        "topics": ["order.updated"],
        "filter": reference.EXAMPLES[0].filter,
        "target": {"kind": "webhook", "url": "https://crm.example.com/hook"},
    }
    return Vocabulary(
        topics, resources, VERBS, aliases, PatternGuide(), FilterGuide(), envelopes, example, FLOWS
    )


def _envelopes(store: Store) -> list[EnvelopeGuide]:
    """Builds the examples with the code that builds real envelopes, so that the two can't differ."""
    event = LoggedEvent(
        id="01JWNNSVG0Q7C3Y8M2XKD4T9RB",
        type="order.updated",
        resource="order",
        resource_id="42",
        occurred_at="2025-06-01T12:00:00.000Z",
        actor="user:7",
        data=msgspec.Raw(b'{"id":42,"status":"paid","total":120}'),
        changed=["status"],
        previous=msgspec.Raw(b'{"status":"open"}'),
        table="shop.orders",
        transaction_id="1234",
        truncated=False,
        store_id=store.id,
    )
    return [
        EnvelopeGuide(
            "cloudevents",
            "The default: CloudEvents 1.0. An agent target gets an array of one, with its bearer.",
            _plain(cloud_event(event, store, event.type)),
        ),
        EnvelopeGuide(
            "changes",
            "Only the fields that changed, before and after.",
            _plain(changes_envelope(event, store, event.type)),
        ),
    ]


def _plain(envelope: dict[str, Any]) -> dict[str, Any]:
    return msgspec.json.decode(msgspec.json.encode(envelope), type=dict[str, Any])
