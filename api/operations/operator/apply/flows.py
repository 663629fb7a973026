"""`[[flows]]`: the body of POST /api/flows."""

from typing import Any

from msgspec import UNSET, structs

from rowcast.api.operations.automation.flow_shapes import FlowChanges, NewFlow
from rowcast.api.operations.automation.flows import (
    create_flow,
    delete_flow,
    find_flow,
    list_flows,
    update_flow,
)
from rowcast.api.operations.base.context import Context
from rowcast.api.operations.base.inputs import parse
from rowcast.api.operations.operator.apply.section import Section, State
from rowcast.core import exact_json
from rowcast.core.flows import Action, Trigger
from rowcast.core.flows.action_ids import with_ids
from rowcast.core.flows.edits import tidied
from rowcast.core.flows.shapes import HttpAction
from rowcast.core.manifest import camel_case


class FlowSection(Section):
    name = "flows"
    noun = "flow"
    in_store = True
    hidden = frozenset({"actions"})

    async def existing(self, context: Context) -> list[State]:
        states = []
        for flow in (await list_flows(context)).flows:
            async with context.connection() as connection:
                # Read again, because `list_flows` leaves out the bearers.
                actions = (await find_flow(context, connection, flow.id))["actions"]
            state = _state(flow.name, flow.trigger, with_ids(actions))
            states.append(state | {"id": flow.id, "enabled": flow.enabled})
        return states

    async def wanted(self, context: Context, fields: dict[str, Any]) -> State:
        flow = parse(NewFlow, {name: _camel_cased(value) for name, value in fields.items()}, from_text=True)
        # In the API, leaving out a bearer keeps the saved one. In the file it means no bearer.
        actions = [
            structs.replace(action, bearer=action.bearer or None)
            if isinstance(action, HttpAction)
            else action
            for action in map(tidied, flow.actions)
        ]
        state = _state(flow.name.strip(), flow.trigger, actions)
        state["new"] = structs.replace(flow, actions=actions)
        return state | {"enabled": flow.enabled} if "enabled" in fields else state

    async def save(self, context: Context, wanted: State, existing: State | None) -> None:
        flow: NewFlow = wanted["new"]
        if existing is None:
            await create_flow(context, flow)
        else:
            enabled = wanted.get("enabled", UNSET)
            changes = FlowChanges(trigger=flow.trigger, actions=flow.actions, enabled=enabled)
            await update_flow(context, existing["id"], changes)

    async def delete(self, context: Context, existing: State) -> None:
        await delete_flow(context, existing["id"])


def _state(name: str, trigger: Trigger, actions: list[Action]) -> State:
    return {
        "name": name,
        "trigger": _given_values(structs.replace(trigger, filter=trigger.filter or None)),
        "actions.types": [action.type for action in actions],
        # Each id is a field of its own, so that only those which the file gives are compared.
        **{f"actions.{index}.id": action.id for index, action in enumerate(actions) if action.id},
        "actions": [_given_values(structs.replace(action, id=None)) for action in actions],
    }


def _given_values(part: Trigger | Action) -> dict[str, Any]:
    as_json = exact_json.decode(exact_json.encode(part))
    return {name: value for name, value in as_json.items() if value is not None}


def _camel_cased(value: Any) -> Any:
    """The fields of a trigger or an action in camelCase. Deeper keys are the user's, and stay."""
    if isinstance(value, list):
        return [_camel_cased(member) for member in value]
    if isinstance(value, dict):
        return {camel_case(name): member for name, member in value.items()}
    return value
