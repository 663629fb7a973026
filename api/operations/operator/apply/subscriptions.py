"""`[[subscriptions]]`: the body of POST /api/subscriptions."""

from typing import Any

from msgspec import structs

from rowcast.adapters.postgres.database import fetch_all
from rowcast.adapters.postgres.queries import load_queries
from rowcast.api.operations.base.context import Context
from rowcast.api.operations.base.inputs import parse
from rowcast.api.operations.operator.apply.section import Section, State
from rowcast.api.operations.subscriptions.shapes import (
    NamedSubscription,
    NewTarget,
    SubscriptionChanges,
    TargetChanges,
)
from rowcast.api.operations.subscriptions.stored_secrets import decrypted
from rowcast.api.operations.subscriptions.subscription_columns import as_saved
from rowcast.api.operations.subscriptions.subscriptions import (
    create_subscription,
    delete_subscription,
    update_subscription,
)
from rowcast.core.manifest import camel_case

QUERIES = load_queries("apply")
_SECRET_COLUMNS = ("secret", "bearer", "oauth2", "client_certificate")


def _in_camel_case(value: Any) -> Any:
    """For the tables within an entry whose keys are all fields, and so may have either spelling."""
    if not isinstance(value, dict):
        return value
    return {camel_case(name): _in_camel_case(member) for name, member in value.items()}


class SubscriptionSection(Section):
    name = "subscriptions"
    noun = "subscription"
    in_store = True
    hidden = frozenset({"headers", "target.url", *(f"target.{name}" for name in _SECRET_COLUMNS)})

    async def existing(self, context: Context) -> list[State]:
        async with context.connection() as connection:
            selection = {"store_id": context.store_id}
            rows: list[State] = await fetch_all(connection, dict, QUERIES["subscriptions"], selection)
        states = [decrypted(context, row) for row in rows]
        return [state | {f"target.{name}": state[name] for name in _SECRET_COLUMNS} for state in states]

    async def wanted(self, context: Context, fields: dict[str, Any]) -> State:
        fields = fields | {
            name: _in_camel_case(fields[name]) for name in ("batch", "target") if name in fields
        }
        state = structs.asdict(parse(NamedSubscription, fields, from_text=True))
        state |= {f"target.{name}": value for name, value in structs.asdict(state.pop("target")).items()}
        # Normalized as saving does it, or every run would report a change.
        state = {name: as_saved(name.removeprefix("target."), value) for name, value in state.items()}
        state["filter"] = state["filter"] or None
        state["public"] = bool(state["public"])
        if state["keep_responses"] is None:
            state["keep_responses"] = state["public"]
        # A deploy must not undo a pause, nor replace the secret that receivers have.
        if "enabled" not in fields:
            del state["enabled"]
        if state["target.secret"] is None:
            del state["target.secret"]
        return state

    async def save(self, context: Context, wanted: State, existing: State | None) -> None:
        own = {name: value for name, value in wanted.items() if "." not in name}
        target = {name.removeprefix("target."): value for name, value in wanted.items() if "." in name}
        if existing is None:
            await create_subscription(context, NamedSubscription(**own, target=NewTarget(**target)))
        else:
            changes = SubscriptionChanges(**own, target=TargetChanges(**target))
            await update_subscription(context, existing["id"], changes)

    async def delete(self, context: Context, existing: State) -> None:
        await delete_subscription(context, existing["id"])
