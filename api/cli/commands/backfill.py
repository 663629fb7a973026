"""Record a snapshot event for each existing row."""

import click
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

from rowcast.api.cli.output import remarks, say
from rowcast.api.cli.runtime import with_runtime
from rowcast.api.operations.base.context import Context, Runtime, local_operator
from rowcast.api.operations.operator.backfill import BackfillProgress, backfill
from rowcast.core.terminal_text import printable


@click.command()
@click.argument("tables", metavar="TABLE...", nargs=-1, required=True)
@click.option("--store", help="The store for tables that have no store column. Default: default.")
@click.option("--restart", is_flag=True, help="Start from the first row, even if an earlier run finished.")
@with_runtime
async def command(runtime: Runtime, tables: tuple[str, ...], store: str | None, restart: bool) -> None:
    """Record a snapshot event for each existing row of tracked tables.

    The application can keep writing. If it is interrupted, run it again and it goes on where it stopped.
    Wildcards don't match snapshots, so first subscribe to the exact topic, such as order.snapshot.
    """
    context = await local_operator(runtime, store)
    for table in tables:
        done = await _backfill_with_bar(context, table, restart)
        if done.rows and not done.new_rows:
            say(f"{done.table}: already backfilled. Pass --restart to record its rows again.")
        else:
            say(f"{done.table}: {done.rows:,} rows recorded.")


async def _backfill_with_bar(context: Context, table: str, restart: bool) -> BackfillProgress:
    with Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        MofNCompleteColumn(),
        TimeRemainingColumn(),
        TextColumn("{task.fields[note]}"),
        console=remarks,
        transient=True,
        disable=not remarks.is_terminal,
    ) as bar:
        task = bar.add_task(printable(table), total=None, note="")

        def show(progress: BackfillProgress) -> None:
            total = progress.estimate and max(progress.estimate, progress.rows)
            note = f"waiting for {progress.waiting_for}" if progress.waiting_for else ""
            bar.update(task, completed=progress.rows, total=total, note=note)

        return await backfill(context, table, restart=restart, report=show)
