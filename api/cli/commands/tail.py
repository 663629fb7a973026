"""Follow events as readable diffs."""

from collections.abc import Iterator
from datetime import datetime

import click
from click.core import ParameterSource
from msgspec import UNSET
from rich.text import Text

from rowcast.api.cli.event_lines import diff_lines, json_line, type_label
from rowcast.api.cli.output import console, plain, remark
from rowcast.api.cli.runtime import with_runtime
from rowcast.api.cli.stopping import stop_by_cancelling
from rowcast.api.cli.times import TIME
from rowcast.api.operations.base.context import Runtime, local_operator
from rowcast.api.operations.base.inputs import parse
from rowcast.api.operations.log.either_log import EitherSelectors
from rowcast.api.operations.log.overview import get_status
from rowcast.api.operations.log.tailing import tail_events
from rowcast.core import exact_json
from rowcast.core.events.event import RawEvent
from rowcast.core.events.ids import BEFORE_ALL_IDS
from rowcast.core.events.public import RawPublicEvent


@click.command()
@click.argument("topics", nargs=-1)
@click.option("--filter", metavar="FILTER", help="Such as 'data.total > 100'.")
@click.option("--search", metavar="WORDS", help="Such as an order number or an email address.")
@click.option("--store", metavar="ID", help="Default: default.")
@click.option("--resource-id", metavar="KEY", help="Only the events of the row with this key.")
@click.option("--bus-topic", metavar="NAME", help="Follow this bus topic instead.")
@click.option("--actor", metavar="ACTOR", help="Only what this actor wrote, such as user:42.")
@click.option("--transaction", "--transaction-id", metavar="ID", help="Only this transaction's events.")
@click.option("--from", "start", type=TIME, help="Only events from this time on, such as 2025-06-01 or 2h.")
@click.option("--to", "end", type=TIME, help="Only events before this time.")
@click.option("--public", is_flag=True, help="Follow the public events that exposures make instead.")
@click.option(
    "--last",
    "-n",
    type=click.IntRange(0, 1000),
    default=10,
    metavar="N",
    help="Begin with the last N events. Default: 10, or all with --from or --transaction.",
)
@click.option("--since", metavar="ID", help="Begin after this event instead. 0 is the start of the log.")
@click.option("--no-follow", is_flag=True, help="Exit at the end of the log.")
@click.option("--json", "as_json", is_flag=True, help="Print each event as a line of JSON.")
@with_runtime
async def command(
    runtime: Runtime,
    topics: tuple[str, ...],
    filter: str | None,
    search: str | None,
    store: str | None,
    resource_id: str | None,
    bus_topic: str | None,
    actor: str | None,
    transaction: str | None,
    start: str | None,
    end: str | None,
    public: bool,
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
        "search": search,
        "resourceId": resource_id,
        "busTopic": bus_topic,
        "actor": actor,
        "transactionId": transaction,
        "from": start,
        "to": end,
    }
    has_last = click.get_current_context().get_parameter_source("last") is not ParameterSource.DEFAULT
    if since is None and not has_last and (start or transaction):
        since = BEFORE_ALL_IDS
    query = parse(EitherSelectors, {**given, "since": since, "public": public})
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


def _describe(event: RawEvent | RawPublicEvent) -> Iterator[Text]:
    clock = f"{datetime.fromisoformat(event.occurred_at).astimezone():%b %d %H:%M:%S}"
    private = event if isinstance(event, RawEvent) else None
    parts = [
        plain(clock, "dim"),
        type_label(event.type),
        plain(event.resource_id),
        plain(f"by {private.actor}" if private else None),
        plain(event.id, "dim"),
        plain(f"transaction {private.transaction_id}" if private else None, "dim"),
        plain("(cut)" if event.truncated else None, "yellow"),
    ]
    yield Text("  ").join(part for part in parts if part)
    if private and private.context is not UNSET:
        yield plain(f"    context {bytes(private.context).decode()}", "dim")
    yield from diff_lines(exact_json.decode(event.data), event.changed, exact_json.decode(event.previous))
