"""Match events and send deliveries, with no API."""

import asyncio

import click

from rowcast.adapters import event_loop
from rowcast.adapters.http import open_sender
from rowcast.adapters.jobs.worker import run_worker
from rowcast.adapters.postgres.starting import check_setup
from rowcast.adapters.targets.function.extension import Extension
from rowcast.api.cli.apps import app_option, open_extension
from rowcast.api.cli.database import with_settings
from rowcast.api.cli.health_port import serving_health
from rowcast.api.cli.stopping import stop_on_signals, stop_with_parent
from rowcast.api.cli.supervisor import supervise
from rowcast.core.settings import Settings


@click.command()
@click.option(
    "--processes", type=click.IntRange(1, 256), default=1, metavar="N", help="One for each core. Default: 1."
)
@click.option(
    "--health-port", type=click.IntRange(0, 65535), metavar="PORT", help="Serve /healthz and /readyz."
)
@click.option(
    "--health-host",
    default="0.0.0.0",
    metavar="HOST",
    help="The address for --health-port. Default: every interface.",
)
@click.option("--supervised", is_flag=True, hidden=True)
@app_option
@with_settings
def command(
    settings: Settings,
    processes: int,
    health_port: int | None,
    health_host: str,
    supervised: bool,
    app: str | None,
) -> None:
    """Match events and send deliveries, with no API.

    Run as many workers as you like, on any number of machines. Ctrl-C or SIGTERM lets running deliveries
    finish; a second one ends them, and they are sent again later.
    """

    async def run(extension: Extension | None) -> None:
        # A child may be signalled by both the terminal and a process manager. That must not cancel its work.
        with stop_on_signals(second_cancels=not supervised) as stop:
            if supervised:
                stop_with_parent(stop)
            await check_setup(settings)
            async with serving_health(settings, health_host, health_port):
                if processes == 1:
                    await run_worker(settings, stop, extension)
                else:
                    await _run_children(settings, processes, app, stop)

    # A parent loads the app too, so that a broken app fails once and not in children that keep restarting.
    with open_extension(app) as extension:
        event_loop.run(run(extension))


async def _run_children(settings: Settings, count: int, app: str | None, stop: asyncio.Event) -> None:
    async with open_sender(settings):
        pass  # Opening a sender checks its settings.
    await supervise(settings, ["worker", "--supervised", f"--app={app or ''}"], count, stop)
