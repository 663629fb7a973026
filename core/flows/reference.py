"""Flows, explained for `describe_flows`. The tests create and run every example."""

from typing import Any

from rowcast.core.filters.reference import PATTERN_RULES
from rowcast.core.flows.checks import LONGEST_TAG
from rowcast.core.flows.shapes import MAX_ACTIONS, MAX_DEPTH, MAX_RUNS_IN_CHAIN

SUMMARY = (
    "A flow is {name, trigger, actions, enabled?}. Each event that matches the trigger starts a run, which "
    f"does the 1 to {MAX_ACTIONS} actions in order. Create one with create_flow or POST /api/flows; an error "
    "names the action's index and field. describe_events (GET /api/events/vocabulary) lists this store's "
    "event types and fields."
)

TRIGGERS = {
    "event": '{"type": "event", topics: [patterns], filter?}: row changes, aliases and emitted events.',
    "event_bus": (
        '{"type": "event_bus", topic, eventType?, filter?}: events published to that bus topic. eventType is '
        "a type or a pattern, by default *. Paths and filters read the payload as data."
    ),
}

ACTIONS = {
    "email": (
        '{"type": "email", to, subject, text, html?}: sends one mail. to is an address, "Name <address>", or '
        "a list of them. A path gives one address at most. Needs ROWCAST_SMTP_URL and ROWCAST_EMAIL_FROM."
    ),
    "note": '{"type": "note", text}: attaches a note to the event\'s resource.',
    "tag": (
        '{"type": "tag", add?: [tags], remove?: [tags]}: removes, then adds, tags of the event\'s resource. '
        f"A tag is one line of at most {LONGEST_TAG} characters. One that fills in as empty is left out."
    ),
    "webhook": (
        '{"type": "webhook", url, bearer?}: posts the event as a CloudEvent, signed with the flow\'s secret. '
        "The URL must be public HTTPS, and takes no paths. A bearer is never shown again, and an edit that "
        "leaves it out keeps it; null removes it."
    ),
    "wake_agent": '{"type": "wake_agent", url, bearer?}: like webhook, but posts a CloudEvents batch of one.',
    "publish": (
        '{"type": "publish", topic, eventType, payload?}: puts an event on a bus topic. eventType is '
        "<resource>.<verb>, and payload an object whose strings take paths."
    ),
    "wait": (
        '{"type": "wait", seconds, cancelOn?: {topics, filter?}}: pauses the run, durably. With cancelOn, '
        "the run ends, skipping its other actions, if the same resource gets such an event after the trigger "
        "and before the time is up."
    ),
}

PATHS = [
    'Text takes paths in double braces: {{data.email}}, {{data.lines[0].sku}}, {{data["ship to"]}}.',
    "A path's root is data, previous, changed, context, type, actor, resource, id, resourceId or occurredAt.",
    "Paths read the event that started the run, also after a wait. There are no expressions.",
    "A value is filled in as text, in payloads too: null or missing as nothing, an object or array as JSON.",
    "To keep a number, boolean, null, object or array as it is in a payload, so that a later filter can "
    'compare it, make the whole value "{{data.total | json}}".',
    'Values are escaped in html, and are never expanded again. {{"{{"}} gives two opening braces.',
]

TOPICS_AND_FILTERS = [
    *PATTERN_RULES,
    "Tracked tables give <resource>.created, <resource>.updated and <resource>.deleted.",
    'A filter is an expression, such as: changed contains "status" and data.status == "paid". It has the '
    "operators == != < <= > >= in contains startsWith endsWith and or not, over type, actor, resource, "
    "changed, data and previous.",
    'Or it is an object over the fields of data, such as {"severity": {"in": ["P1", "P2"]}, "open": true}.',
]

RUNS = [
    "A run is a delivery: list_deliveries takes a flowId, and GET /api/deliveries/{id} shows each action.",
    "A failed action is retried on the retry schedule, and finished actions are never repeated.",
    "A run keeps the actions that it began with. To mend failed runs, edit the flow, then retry them.",
    f"What a flow writes has the actor flow:<id>. A chain of runs causing runs stops after {MAX_DEPTH} "
    f"steps, or {MAX_RUNS_IN_CHAIN:,} runs in all.",
    "Each action has an id. Send the ids back in an edit: bearers and a run's progress then follow them.",
    "Name flow.run_started, flow.run_paused, flow.run_completed or flow.run_failed to hear of runs.",
]

EXAMPLES: list[dict[str, Any]] = [
    {
        "name": "Flag large orders",
        "trigger": {"type": "event", "topics": ["order.created"], "filter": "data.total > 1000"},
        "actions": [
            {"type": "tag", "add": ["review"]},
            {"type": "note", "text": "Order {{resourceId}} for {{data.total}} needs a review."},
            {"type": "webhook", "url": "https://crm.example.com/hooks/large-order"},
        ],
    },
    {
        "name": "Escalate incidents left open for an hour",
        "trigger": {
            "type": "event",
            "topics": ["incident.created"],
            "filter": {"severity": {"in": ["P1", "P2"]}},
        },
        "actions": [
            {
                "type": "wait",
                "seconds": 3600,
                "cancelOn": {"topics": ["incident.updated"], "filter": 'data.status == "resolved"'},
            },
            {
                "type": "publish",
                "topic": "incidents.sla",
                "eventType": "incident.sla_breached",
                "payload": {"id": "{{data.id | json}}", "title": "{{data.title}}"},
            },
        ],
    },
    {
        "name": "Wake an agent when a disk fills",
        "trigger": {
            "type": "event_bus",
            "topic": "infra.alerts",
            "eventType": "disk.threshold_exceeded",
            "filter": "data.pct >= 90",
        },
        "actions": [
            {"type": "wake_agent", "url": "https://agent.example.com/wake", "bearer": "the-agents-token"}
        ],
    },
]

EMAIL_EXAMPLES: list[dict[str, Any]] = [
    {
        "name": "Say thanks when a parcel arrives",
        "trigger": {
            "type": "event",
            "topics": ["parcel.updated"],
            "filter": 'changed contains "status" and data.status == "delivered"',
        },
        "actions": [
            {
                "type": "email",
                "to": "{{data.name}} <{{data.email}}>",
                "subject": "Parcel {{data.id}} has arrived",
                "text": "Thank you, {{data.name}}!",
                "html": "<p>Thank you, <b>{{data.name}}</b>!</p>",
            }
        ],
    },
]
