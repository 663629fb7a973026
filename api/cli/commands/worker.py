"""Match events and send deliveries, with no API."""

import click

from rowcast.adapters import event_loop
from rowcast.adapters.delivering.services import Extension
from rowcast.adapters.http import open_sender
from rowcast.adapters.jobs.worker import run_worker
from rowcast.adapters.postgres.starting import check_setup
from rowcast.api.cli.apps import app_option, open_extension
from rowcast.api.cli.database import with_settings
from rowcast.api.cli.stopping import stop_on_signals, stop_with_parent
from rowcast.api.cli.supervisor import supervise
from rowcast.core.settings import Settings


@click.command()
@click.option(
    "--processes", type=click.IntRange(1, 256), default=1, metavar="N", help="One for each core. Default: 1."
)
@click.option("--supervised", is_flag=True, hidden=True)
@app_option
@with_settings
def command(settings: Settings, processes: int, supervised: bool, app: str | None) -> None:
    """Match events and send deliveries, with no API.

    Run as many workers as you like, on any number of machines. Ctrl-C or SIGTERM lets running deliveries
    finish; a second one ends them, and they are sent again later.
    """
    # The parent loads the app too, so that a broken app fails once instead of in children that keep
    # restarting.
    with open_extension(app) as extension:
        event_loop.run(
            _work(settings, extension, supervised) if processes == 1 else _supervise(settings, processes, app)
        )


async def _work(settings: Settings, extension: Extension | None, supervised: bool) -> None:
    # A child may be signalled by both the terminal and a process manager. That must not cancel its work.
    with stop_on_signals(second_cancels=not supervised) as stop:
        if supervised:
            stop_with_parent(stop)
        await check_setup(settings)
        await run_worker(settings, stop, extension)


async def _supervise(settings: Settings, processes: int, app: str | None) -> None:
    with stop_on_signals() as stop:
        await check_setup(settings)
        async with open_sender(settings):
            pass  # Opening a sender checks its settings.
        await supervise(settings, ["worker", "--supervised", f"--app={app or ''}"], processes, stop)
