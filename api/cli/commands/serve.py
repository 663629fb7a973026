"""Run the API, the dashboard and a worker."""

import logging

import click
from msgspec.structs import replace

from rowcast.adapters import event_loop
from rowcast.adapters.jobs.worker import run_worker
from rowcast.adapters.postgres.starting import check_setup
from rowcast.adapters.targets.function.extension import Extension
from rowcast.api.cli.apps import app_option, open_extension
from rowcast.api.cli.database import with_settings
from rowcast.api.cli.ports import address_options, bind, url_of
from rowcast.api.cli.stopping import stop_on_signals
from rowcast.api.rest import create_app
from rowcast.api.rest.server import serving
from rowcast.core.settings import Settings

logger = logging.getLogger(__name__)


@click.command()
@address_options(default_port=8400)
@click.option("--no-worker", is_flag=True, help="Leave matching and sending to `rowcast worker`.")
@app_option
@with_settings
def command(settings: Settings, host: str, port: int, no_worker: bool, app: str | None) -> None:
    """Run the API, the dashboard and a worker.

    Ctrl-C or SIGTERM lets running requests and deliveries finish; a second one ends them.
    """
    with open_extension(None if no_worker else app) as extension:
        event_loop.run(_serve(settings, host, port, no_worker, extension))


async def _serve(
    settings: Settings, host: str, port: int, no_worker: bool, extension: Extension | None
) -> None:
    with stop_on_signals() as stop, bind(host, port) as listener:
        await check_setup(settings, for_worker=not no_worker)
        settings = replace(settings, public_url=settings.public_url or url_of(listener))
        async with serving(create_app(settings), listener):
            logger.info("Serving on %s", url_of(listener))
            await (stop.wait() if no_worker else run_worker(settings, stop, extension))
