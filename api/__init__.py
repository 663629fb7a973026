"""The public Python API. See docs/python.md.

Each name is imported on first use, so that a receiver which needs only `verify` loads no server or driver.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rowcast.adapters.handlers.failures import Failure, Retry
    from rowcast.api.client import AsyncClient, Client
    from rowcast.api.client.public_events import PublicEvent
    from rowcast.api.framework.app import App
    from rowcast.api.framework.attribution import acting_as
    from rowcast.api.framework.engines import attribute_writes
    from rowcast.api.framework.middleware import RowcastMiddleware
    from rowcast.api.framework.mounting import Embedded
    from rowcast.api.framework.testing import Harness
    from rowcast.api.framework.writing import emit, publish, set_actor, set_context, set_store
    from rowcast.api.verification import verify
    from rowcast.core.errors import (
        Conflict,
        Expired,
        Forbidden,
        InvalidInput,
        NotAuthenticated,
        NotFound,
        PreconditionFailed,
        RowcastError,
        Unavailable,
    )
    from rowcast.core.flows import Action, CancelOn, Email, Note, Publish, Tag, Wait, WakeAgent, Webhook
    from rowcast.core.handlers.events import Event
    from rowcast.core.settings import Settings
    from rowcast.core.webhooks.signing import VerificationError

__all__ = [
    "Action",
    "App",
    "AsyncClient",
    "CancelOn",
    "Client",
    "Conflict",
    "Email",
    "Embedded",
    "Event",
    "Expired",
    "Failure",
    "Forbidden",
    "Harness",
    "InvalidInput",
    "NotAuthenticated",
    "NotFound",
    "Note",
    "PreconditionFailed",
    "PublicEvent",
    "Publish",
    "Retry",
    "RowcastError",
    "RowcastMiddleware",
    "Settings",
    "Tag",
    "Unavailable",
    "VerificationError",
    "Wait",
    "WakeAgent",
    "Webhook",
    "acting_as",
    "attribute_writes",
    "emit",
    "publish",
    "set_actor",
    "set_context",
    "set_store",
    "verify",
]

_HOMES = {
    "api.client": ("AsyncClient", "Client"),
    "api.client.public_events": ("PublicEvent",),
    "api.framework.app": ("App",),
    "core.handlers.events": ("Event",),
    "adapters.handlers.failures": ("Failure", "Retry"),
    "api.framework.attribution": ("acting_as",),
    "api.framework.engines": ("attribute_writes",),
    "api.framework.middleware": ("RowcastMiddleware",),
    "api.framework.mounting": ("Embedded",),
    "api.framework.testing": ("Harness",),
    "api.framework.writing": ("emit", "publish", "set_actor", "set_context", "set_store"),
    "api.verification": ("verify",),
    "core.errors": (
        "Conflict",
        "Expired",
        "Forbidden",
        "InvalidInput",
        "NotAuthenticated",
        "NotFound",
        "PreconditionFailed",
        "RowcastError",
        "Unavailable",
    ),
    "core.flows": ("Action", "CancelOn", "Email", "Note", "Publish", "Tag", "Wait", "WakeAgent", "Webhook"),
    "core.settings": ("Settings",),
    "core.webhooks.signing": ("VerificationError",),
}

# Hidden from type checkers, which would otherwise accept any name.
if not TYPE_CHECKING:

    def __getattr__(name):
        for home, names in _HOMES.items():
            if name in names:
                return getattr(import_module(f"rowcast.{home}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__():
        return __all__
