"""Match events and send deliveries, with no API."""

import click

from rowcast.adapters.http import open_sender
from rowcast.adapters.pipeline.worker import run_worker
from rowcast.api.cli.database import with_settings
from rowcast.api.cli.starting import check_setup
from rowcast.api.cli.stopping import stop_on_signals, stop_with_parent
from rowcast.api.cli.supervisor import supervise
from rowcast.core.settings import Settings


@click.command()
@click.option(
    "--processes", type=click.IntRange(1, 256), default=1, metavar="N", help="One for each core. Default: 1."
)
@click.option("--supervised", is_flag=True, hidden=True)
@with_settings
async def command(settings: Settings, processes: int, supervised: bool) -> None:
    """Match events and send deliveries, with no API.

    Run as many workers as you like, on any number of machines. Ctrl-C or SIGTERM lets running deliveries
    finish; a second one ends them, and they are sent again later.
    """
    # A child hears both the terminal and its parent, which is no reason for haste.
    with stop_on_signals(insist=not supervised) as stop:
        if supervised:
            stop_with_parent(stop)
        await check_setup(settings)
        if processes == 1:
            await run_worker(settings, stop)
            return
        # Refuses bad sender settings once, here, instead of in children that restart forever.
        async with open_sender(settings):
            pass
        await supervise(settings, ["worker", "--supervised"], processes, stop)
