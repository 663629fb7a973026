"""Reset a projection, and replay the log into it."""

import time

import click
from rich.progress import MofNCompleteColumn, Progress

from rowcast.api.cli.app_loading import load_extension
from rowcast.api.cli.output import remark, remarks, say
from rowcast.api.cli.runtime import with_runtime
from rowcast.api.operations.automation.handlers import RebuildProgress, rebuild_projection
from rowcast.api.operations.base.context import Runtime, local_operator
from rowcast.core.errors import NotFound

HINT_AFTER_SECONDS = 5


@click.command()
@click.argument("name")
@click.option("--partial", is_flag=True, help="Go ahead though retention has removed the oldest events.")
@click.option(
    "--app",
    metavar="MODULE:APP",
    envvar="ROWCAST_APP",
    help="Do the work here, instead of leaving it to a worker.",
)
@with_runtime
async def command(runtime: Runtime, name: str, partial: bool, app: str | None) -> None:
    """Reset a projection, and replay the log into it.

    Workers may keep running. If this command is interrupted, they carry the rebuild on.
    """
    runner = None
    if app:
        runners = load_extension(app).projections
        if (runner := runners.get(name)) is None:
            raise NotFound(f"{app} has no projection {name!r}. It has: {', '.join(runners) or 'none'}.")
    hint_at = None if runner else time.monotonic() + HINT_AFTER_SECONDS
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=remarks, transient=True, disable=not remarks.is_terminal) as bar:
        task = bar.add_task(name, total=None)

        def show(progress: RebuildProgress) -> None:
            nonlocal hint_at
            bar.update(task, completed=progress.events_passed, total=progress.events_in_all)
            if hint_at and not progress.events_passed and time.monotonic() > hint_at:
                remark("Waiting for a worker that has loaded it. Pass --app module:app to do the work here.")
                hint_at = None

        context = await local_operator(runtime)
        total = await rebuild_projection(context, name, partial=partial, runner=runner, report=show)
    say(f"Rebuilt {name} from a log of {total:,} events.")
