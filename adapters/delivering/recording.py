"""Writes down the attempts of many subscribers in one statement."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from operator import attrgetter

import msgspec

from rowcast.adapters.postgres.database import Connection, speaks_unicode
from rowcast.adapters.postgres.queries import load_queries
from rowcast.core.delivery.attempts import AttemptRecord
from rowcast.core.delivery.slots import HealthReport, SubscriberReport

QUERIES = load_queries("delivering")


@dataclass
class Report:
    subscribers: list[SubscriberReport] = field(default_factory=list)
    records: list[AttemptRecord] = field(default_factory=list)
    healths: list[HealthReport] = field(default_factory=list)
    # Claimed deliveries that are given back without an attempt.
    returned_ids: list[str] = field(default_factory=list)
    # The subscribers whose returned deliveries another dispatcher is waiting for.
    to_wake: list[str] = field(default_factory=list)

    def add(self, subscriber_id: str, records: Sequence[AttemptRecord], *, is_leaving: bool = False) -> None:
        self.records += records
        for last in reversed(records):
            if last.status != "waiting":
                entry = SubscriberReport(
                    subscriber_id, last.started_at, last.response_status, last.error, is_leaving
                )
                break
        else:
            entry = SubscriberReport(subscriber_id, is_leaving=is_leaving)
        self.subscribers.append(entry)


async def save_report(connection: Connection, dispatcher_id: int | None, report: Report) -> None:
    parameters = {
        "dispatcher_id": dispatcher_id,
        "reports": msgspec.json.encode(report.subscribers).decode(),
        "outcomes": encode_records(connection, report.records),
        "returned_ids": ",".join(report.returned_ids),
        "to_wake": ",".join(report.to_wake),
        "healths": msgspec.json.encode(report.healths).decode(),
    }
    await connection.execute(QUERIES["record"], parameters)


def encode_records(connection: Connection, records: Sequence[AttemptRecord]) -> str:
    """The `outcomes` of `rowcast.record_outcomes`."""
    # Most are successes, and Postgres reads a list for each column several times faster than objects.
    delivered = [record for record in records if record.status == "delivered"]
    outcomes: dict[str, object] = {
        "ids": ",".join([record.id for record in delivered]),
        "others": [record for record in records if record.status != "delivered"],
    }
    for column in ("attempt", "started_at", "duration_ms", "response_status", "lag_ms"):
        outcomes[column] = msgspec.json.encode(list(map(attrgetter(column), delivered))).decode()[1:-1]
    text = msgspec.json.encode(outcomes).decode()
    # An answer's text that the database can't hold would fail the whole batch.
    return text if speaks_unicode(connection) else text.encode("ascii", "replace").decode()
