"""What the operations on flows take and give."""

from typing import Annotated, Any

from msgspec import UNSET, Meta, UnsetType

from rowcast.api.operations.base.etags import Tagged
from rowcast.api.operations.base.inputs import Input, Name, Output, Timestamp
from rowcast.core.flows import Action, Trigger
from rowcast.core.flows.shapes import MAX_ACTIONS

Actions = Annotated[
    list[Action],
    Meta(
        description=f"1 to {MAX_ACTIONS}, run in order. Text takes paths such as {{{{data.email}}}}.",
        examples=[[{"type": "note", "text": "Order {{data.id}} is {{data.status}}."}]],
    ),
]


class NewFlow(Input, kw_only=True):
    name: Name
    trigger: Trigger
    actions: Actions
    enabled: bool = True


class FlowChanges(Input):
    """Fields that are left out stay as they are. `trigger` and `actions` are replaced whole."""

    name: Name | UnsetType = UNSET
    trigger: Trigger | UnsetType = UNSET
    actions: Actions | UnsetType = UNSET
    enabled: bool | UnsetType = UNSET
    catch_up: (
        Annotated[bool, Meta(description="With `enabled: true`: also run for what was missed.")] | UnsetType
    ) = UNSET


class Flow(Tagged):
    """The secrets sign its requests, and are shown only with settings:write."""

    id: str
    name: str
    trigger: Trigger
    actions: list[Action]
    enabled: bool
    disabled_reason: str | None
    created_at: Timestamp
    updated_at: Timestamp
    last_run_at: Timestamp | None
    last_error: str | None
    secret: str | UnsetType = UNSET
    standard_secret: str | UnsetType = UNSET


class FlowList(Output):
    flows: list[Flow]


class FlowReplay(Output):
    id: str
    flow_id: str
    since: str
    before: str | None
    only_missing: bool


class FlowGuide(Output):
    summary: str
    triggers: dict[str, str]
    actions: dict[str, str]
    paths: list[str]
    topics_and_filters: list[str]
    runs: list[str]
    can_send_email: Annotated[bool, Meta(description="False while the SMTP settings are missing or wrong.")]
    examples: Annotated[list[dict[str, Any]], Meta(description="Each can be created as it is.")]
