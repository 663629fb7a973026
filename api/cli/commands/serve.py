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
from rowcast.api.rest.app import create_app, create_portal_app
from rowcast.api.rest.server import serving
from rowcast.core.settings import Settings

logger = logging.getLogger(__name__)


@click.command()
@address_options(default_port=8400)
@click.option("--no-worker", is_flag=True, help="Leave matching and sending to `rowcast worker`.")
@click.option(
    "--portal-only",
    is_flag=True,
    help="Serve only the portal and its tokens, with no worker. This is the server for the open internet.",
)
@app_option
@with_settings
def command(
    settings: Settings, host: str, port: int, no_worker: bool, portal_only: bool, app: str | None
) -> None:
    """Run the API, the dashboard and a worker.

    Ctrl-C or SIGTERM lets running requests and deliveries finish; a second one ends them.
    """
    no_worker = no_worker or portal_only
    with open_extension(None if no_worker else app) as extension:
        event_loop.run(_serve(settings, host, port, no_worker, portal_only, extension))


async def _serve(
    settings: Settings, host: str, port: int, no_worker: bool, portal_only: bool, extension: Extension | None
) -> None:
    with stop_on_signals() as stop, bind(host, port) as listener:
        await check_setup(settings, for_worker=not no_worker)
        settings = replace(settings, public_url=settings.public_url or url_of(listener))
        app = create_portal_app(settings) if portal_only else create_app(settings)
        async with serving(app, listener):
            logger.info("Serving on %s", url_of(listener))
            await (stop.wait() if no_worker else run_worker(settings, stop, extension))
