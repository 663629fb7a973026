"""How far a run has come, as its delivery's `progress` column keeps it and as users see it."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Literal

import msgspec

from rowcast.core import exact_json
from rowcast.core.flows.edits import without_bearer
from rowcast.core.flows.shapes import Action, HttpAction


class Waiting(msgspec.Struct, omit_defaults=True):
    # By the database's clock, which also times events.
    until: str
    # Set with `cancelOn`: the resource's `watch_key`.
    watch: str | None = None
    # The last position in the inbox once the time was up.
    last_position: int | None = None


class Progress(msgspec.Struct, omit_defaults=True):
    # Rises with each save, which succeeds only from the version that was read.
    version: int = 0
    types: list[str] = []
    # The run's own copy, so that edits of its flow leave it alone. Dropped when it ends.
    actions: list[Action] = []
    # By the action's index. Apart from the actions, so that deleting a flow can drop them.
    bearers: dict[str, str] = {}
    # When each action finished.
    finished: list[str] = []
    wait: Waiting | None = None
    # Set by the matcher when it has seen an event that cancels the wait.
    woken: bool = False
    cancelled_by: str | None = None
    # Why the next action last failed.
    error: str | None = None

    @classmethod
    def decode(cls, text: str) -> "Progress":
        return msgspec.convert(exact_json.decode(text), cls)

    @property
    def index(self) -> int:
        return len(self.finished)

    @property
    def has_ended(self) -> bool:
        return self.cancelled_by is not None or self.index == len(self.types)

    def pin(self, to_do: Sequence[Action]) -> None:
        """Makes these the actions that follow the finished ones."""
        self.actions = [*self.actions[: self.index], *map(without_bearer, to_do)]
        self.types = [action.type for action in self.actions]
        self.bearers = {
            str(index): action.bearer
            for index, action in enumerate(to_do, self.index)
            if isinstance(action, HttpAction) and action.bearer
        }


class ActionReport(msgspec.Struct, rename="camel"):
    type: str
    status: Literal["done", "waiting", "failed", "pending", "cancelled", "skipped"]
    finished_at: str | None = None
    waits_until: str | None = None
    cancelled_by: str | None = None
    error: str | None = None


def report_actions(saved: str | None) -> list[ActionReport] | None:
    """None for a subscription's delivery, and for a run that has not begun."""
    if saved is None:
        return None
    progress = Progress.decode(saved)
    rest: Literal["pending", "skipped"] = "skipped" if progress.cancelled_by else "pending"
    reports = [ActionReport(type, rest) for type in progress.types]
    for report, finished_at in zip(reports, progress.finished, strict=False):
        report.status, report.finished_at = "done", finished_at
    if progress.index < len(reports):
        report = reports[progress.index]
        if progress.cancelled_by:
            report.status, report.cancelled_by = "cancelled", progress.cancelled_by
        elif progress.error:
            report.status, report.error = "failed", progress.error
        elif progress.wait:
            report.status, report.waits_until = "waiting", progress.wait.until
    return reports


def format_time(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
