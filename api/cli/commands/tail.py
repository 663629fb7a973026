"""Follow events as readable diffs."""

from collections.abc import Iterator
from datetime import datetime

import click
from rich.text import Text

from rowcast.api.cli.event_lines import diff_lines, json_line, type_label
from rowcast.api.cli.output import console, plain, remark
from rowcast.api.cli.runtime import with_runtime
from rowcast.api.cli.stopping import stop_by_cancelling
from rowcast.api.operations.base.context import Runtime, local_operator
from rowcast.api.operations.base.inputs import parse
from rowcast.api.operations.log.events import (
    EventQuery,
)
from rowcast.api.operations.log.overview import get_status
from rowcast.api.operations.log.tailing import tail_events
from rowcast.core import exact_json
from rowcast.core.events.event import RawEvent


@click.command()
@click.argument("topics", nargs=-1)
@click.option("--filter", metavar="FILTER", help="Such as 'data.total > 100'.")
@click.option("--store", metavar="ID", help="Default: default.")
@click.option("--resource-id", metavar="KEY", help="Only the events of the row with this key.")
@click.option("--bus-topic", metavar="NAME", help="Follow this bus topic instead.")
@click.option(
    "--last",
    "-n",
    type=click.IntRange(0, 1000),
    default=10,
    metavar="N",
    help="Begin with the last N events. Default: 10.",
)
@click.option("--since", metavar="ID", help="Begin after this event instead. 0 is the start of the log.")
@click.option("--no-follow", is_flag=True, help="Exit at the end of the log.")
@click.option("--json", "as_json", is_flag=True, help="Print each event as a line of JSON.")
@with_runtime
async def command(
    runtime: Runtime,
    topics: tuple[str, ...],
    filter: str | None,
    store: str | None,
    resource_id: str | None,
    bus_topic: str | None,
    last: int,
    since: str | None,
    no_follow: bool,
    as_json: bool,
) -> None:
    """Follow events as readable diffs.

    TOPICS are patterns such as 'order.*' or '*.deleted'; by default all. Events appear once a worker has
    matched them, so `rowcast serve` or `rowcast worker` must be running.
    """
    context = await local_operator(runtime, store)
    given = {
        "type": ",".join(topics) or None,
        "filter": filter,
        "resourceId": resource_id,
        "busTopic": bus_topic,
    }
    query = parse(EventQuery, {**given, "since": since})
    if not (await get_status(context)).worker_running:
        remark("No worker is running, so new writes won't show. Start `rowcast serve`.", "yellow")

    def warn_of_outage() -> None:
        remark("Lost the database. Going on from here when it is back.", "yellow")

    with stop_by_cancelling():
        async for event in await tail_events(
            context, query, last=last, follow=not no_follow, on_outage=warn_of_outage
        ):
            for line in [json_line(event)] if as_json else _describe(event):
                console.print(line)


def _describe(event: RawEvent) -> Iterator[Text]:
    clock = f"{datetime.fromisoformat(event.occurred_at).astimezone():%b %d %H:%M:%S}"
    parts = [
        plain(clock, "dim"),
        type_label(event.type),
        plain(event.resource_id),
        plain(f"by {event.actor}"),
        plain(event.id, "dim"),
        plain("(cut)" if event.truncated else None, "yellow"),
    ]
    yield Text("  ").join(part for part in parts if part)
    yield from diff_lines(exact_json.decode(event.data), event.changed, exact_json.decode(event.previous))
