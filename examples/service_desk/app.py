"""The service desk's functions: one writes to the database, and one returns actions."""

from decimal import Decimal
from pathlib import Path

import msgspec
from psycopg import AsyncConnection

from rowcast.api import Action, App, Event, Note, Publish, Tag

app = App("desk")
OPEN_INCIDENT = Path(__file__).with_name("open_incident.sql").read_bytes()


class DiskAlert(msgspec.Struct, rename="camel"):
    host: str
    usage_percent: Decimal


class Change(msgspec.Struct):
    number: str
    risk: str


@app.on("disk.threshold_exceeded", bus_topic="infra.alerts")
async def open_incident(event: Event[DiskAlert], connection: AsyncConnection) -> None:
    alert = event.data
    incident = {
        "alert_id": event.id,
        "title": f"The disk of {alert.host} is {alert.usage_percent}% full",
        "severity": "P2" if alert.usage_percent >= 90 else "P3",
    }
    await connection.execute(OPEN_INCIDENT, incident)


@app.on("change.approved")
def schedule_change(event: Event[Change]) -> list[Action]:
    note = Note(f"Approved by {event.actor}.")
    if event.data.risk == "high":
        return [note, Tag(add=["needs-maintenance-window"])]
    return [note, Publish("desk.deploys", "change.ready", {"number": event.data.number})]
