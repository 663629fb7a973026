"""Reset a projection, and replay the log into it."""

import asyncio
import time

import click
from rich.progress import MofNCompleteColumn, Progress

from rowcast.adapters.postgres.database import Database
from rowcast.api.cli.app_loading import load_extension
from rowcast.api.cli.database import with_database
from rowcast.api.cli.output import remark, remarks, say
from rowcast.api.operations.automation import handlers as registry
from rowcast.core.errors import NotFound, Unavailable
from rowcast.core.events.ids import BEFORE_ALL_IDS
from rowcast.core.settings import Settings

POLL_SECONDS = 0.1
QUIET_SECONDS = 5


@click.command()
@click.argument("name")
@click.option("--partial", is_flag=True, help="Go ahead though retention has removed the oldest events.")
@click.option(
    "--app",
    metavar="MODULE:APP",
    envvar="ROWCAST_APP",
    help="Do the work here, instead of leaving it to a worker.",
)
@with_database
async def command(settings: Settings, database: Database, name: str, partial: bool, app: str | None) -> None:
    """Reset a projection, and replay the log into it.

    Workers may keep running. If this command is interrupted, they carry the rebuild on.
    """
    runner = None
    if app:
        runners = load_extension(app).projections
        if (runner := runners.get(name)) is None:
            raise NotFound(f"{app} has no projection {name!r}. It has: {', '.join(runners) or 'none'}.")
    async with database.connection() as connection:
        if runner:
            await runner.register(connection)
        head = await registry.rewind(connection, name, partial=partial)
    async with asyncio.TaskGroup() as tasks:
        work = runner and tasks.create_task(runner.follow(settings, database, asyncio.Event()))
        total = await _watch(database, name, head, needs_worker=not runner)
        if work:
            work.cancel()
    say(f"Rebuilt {name} from a log of {total:,} events.")


async def _watch(database: Database, name: str, head: str, *, needs_worker: bool) -> int:
    seen, started_at = BEFORE_ALL_IDS, time.monotonic()
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    async with database.connection() as connection:
        total = await registry.count_events(connection, seen, head)
        with Progress(*columns, console=remarks, transient=True, disable=not remarks.is_terminal) as progress:
            bar = progress.add_task(name, total=total)
            while True:
                state = await registry.find_projection(connection, name)
                if problem := state.stopped_reason or state.failure:
                    raise Unavailable(f"The rebuild of {name} is held up. {problem}")
                reached = min(state.checkpoint, head)
                progress.advance(bar, await registry.count_events(connection, seen, reached))
                seen = max(seen, reached)
                if reached == head and not state.needs_reset:
                    return total
                if needs_worker and seen == BEFORE_ALL_IDS and time.monotonic() > started_at + QUIET_SECONDS:
                    remark(
                        "Waiting for a worker that has loaded it. Pass --app module:app to do the work here."
                    )
                    needs_worker = False
                await asyncio.sleep(POLL_SECONDS)
