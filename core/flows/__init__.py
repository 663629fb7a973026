"""Flows: a trigger, and the actions that each matching event runs. See docs/flows.md."""

from rowcast.core.flows.shapes import (
    MAX_DEPTH,
    Action,
    BusTrigger,
    CancelOn,
    Email,
    EventTrigger,
    HttpAction,
    Note,
    Publish,
    Tag,
    Trigger,
    Wait,
    WakeAgent,
    Webhook,
)

__all__ = [
    "MAX_DEPTH",
    "Action",
    "BusTrigger",
    "CancelOn",
    "Email",
    "EventTrigger",
    "HttpAction",
    "Note",
    "Publish",
    "Tag",
    "Trigger",
    "Wait",
    "WakeAgent",
    "Webhook",
]
