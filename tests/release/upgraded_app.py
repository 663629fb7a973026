"""The application that a past release and this checkout both load in the upgrade tests."""

from rowcast.api import App, Note, Wait

app = App("shop")
WRITES = ["order.created", "order.updated"]


@app.on(WRITES)
def call(event, connection):
    connection.execute("insert into calls values (%s)", [event.data["step"]])
    return [Wait(3600), Note(f"function {event.data['step']}")]


@app.projection("steps", WRITES)
def steps(events, connection):
    for event in events:
        connection.execute("insert into projected values (%s)", [event.data["step"]])


@steps.reset
def mark_reset(connection):
    """Clearing the table would hide a lost checkpoint, as the replay would fill it again."""
    connection.execute("insert into projected values (0)")
