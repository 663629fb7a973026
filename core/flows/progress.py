"""How far a run has come: what its delivery's `progress` column stores, and what users are shown of it."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Literal

import msgspec

from rowcast.core import exact_json
from rowcast.core.flows.action_ids import with_ids, without_bearer
from rowcast.core.flows.edits import place_after_edit, settings_of, still_to_do
from rowcast.core.flows.shapes import Action, HttpAction


class Waiting(msgspec.Struct, omit_defaults=True):
    # This is by the database's clock, so that it can be compared with the times of events.
    until: str
    # If the wait has `cancelOn`, the `watch_key` of the run's resource.
    watch: str | None = None
    # The inbox's last position when the time was up. The wait ends once the matcher has passed it.
    last_position: int | None = None


class RefusedRecipient(msgspec.Struct):
    """A recipient that the SMTP server refused for good. Its address is left out, as that may be row data."""

    # Its place among the mail's addresses, from 0.
    index: int
    code: int


class Progress(msgspec.Struct, omit_defaults=True):
    # Each save adds one, and succeeds only if nobody else has saved since the run was read.
    version: int = 0
    # The chain that the run belongs to, unless that starts with the run's own event.
    chain_id: str | None = None
    # Each action's type and id. These stay after the run has ended, for its report.
    types: list[str] = []
    ids: list[str | None] = []
    # The run's own copy of its actions, which edits of the flow don't change. Dropped when the run ends.
    actions: list[Action] = []
    # The bearers, by their action's index. They are stored apart so that deleting a flow can drop them.
    bearers: dict[str, str] = {}
    # When each action finished.
    finished: list[str] = []
    wait: Waiting | None = None
    # Set by the matcher when it has seen an event that cancels the wait.
    woken: bool = False
    cancelled_by: str | None = None
    # Why the next action last failed.
    error: str | None = None
    # Both of these are by the index of a mail's action. Until the mail is finished, the first holds the SMTP
    # code of each address that needs no further attempt.
    settled_recipients: dict[str, dict[str, int]] = {}
    refused_recipients: dict[str, list[RefusedRecipient]] = {}

    @classmethod
    def decode(cls, text: str) -> "Progress":
        progress = msgspec.convert(exact_json.decode(text), cls)
        # Release 1.0 stored no ids.
        progress.actions = with_ids(progress.actions)
        return progress

    @property
    def index(self) -> int:
        return len(self.finished)

    @property
    def has_ended(self) -> bool:
        return self.cancelled_by is not None or self.index == len(self.types)

    def pin(self, to_do: Sequence[Action]) -> None:
        """Copies these into the run, as the actions that follow the finished ones."""
        self.actions = with_ids([*self.actions[: self.index], *map(without_bearer, to_do)])
        self.ids = [action.id for action in self.actions]
        self.types = [action.type for action in self.actions]
        self.bearers = {
            str(index): action.bearer
            for index, action in enumerate(to_do, self.index)
            if isinstance(action, HttpAction) and action.bearer
        }

    def differs_from(self, current: Sequence[Action]) -> bool:
        """Whether a flow's current actions do anything other than the run's copy. Bearers don't count."""
        return list(map(settings_of, self.actions)) != list(map(settings_of, current))

    def take_up(self, current: Sequence[Action]) -> None:
        """Replaces the unfinished actions with the flow's current ones, unless that might repeat one."""
        if (to_do := still_to_do(self.actions, self.index, current)) is None:
            return
        # A mail keeps its settled recipients wherever the edit has moved it, so that nobody gets it twice.
        self.settled_recipients = {
            str(place): settled
            for index, settled in self.settled_recipients.items()
            if (place := place_after_edit(self.actions, self.index, current, int(index))) is not None
        }
        self.refused_recipients.pop(str(self.index), None)
        self.pin(to_do)


class ActionReport(msgspec.Struct, rename="camel"):
    type: str
    status: Literal["done", "waiting", "failed", "pending", "cancelled", "skipped"]
    finished_at: str | None = None
    waits_until: str | None = None
    cancelled_by: str | None = None
    error: str | None = None
    id: str | None = None
    refused_recipients: list[RefusedRecipient] = []


def report_actions(progress: Progress, failed_with: str | None) -> list[ActionReport]:
    """`failed_with` is a dead letter's error. A run that was given up has none of its own."""
    rest: Literal["pending", "skipped"] = "skipped" if progress.cancelled_by else "pending"
    reports = [ActionReport(type, rest) for type in progress.types]
    for report, id in zip(reports, progress.ids, strict=False):
        report.id = id
    for index, refused in progress.refused_recipients.items():
        reports[int(index)].refused_recipients = refused
    for report, finished_at in zip(reports, progress.finished, strict=False):
        report.status, report.finished_at = "done", finished_at
    if progress.index < len(reports):
        report = reports[progress.index]
        if progress.cancelled_by:
            report.status, report.cancelled_by = "cancelled", progress.cancelled_by
        elif error := progress.error or failed_with:
            report.status, report.error = "failed", error
        elif progress.wait:
            report.status, report.waits_until = "waiting", progress.wait.until
    return reports


def format_time(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
