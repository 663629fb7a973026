"""Do all the work that is due, and exit."""

import click

from rowcast.adapters import event_loop
from rowcast.adapters.jobs.worker import drain
from rowcast.adapters.postgres.starting import check_setup
from rowcast.adapters.targets.function.extension import Extension
from rowcast.api.cli.apps import app_option, open_extension
from rowcast.api.cli.database import with_settings
from rowcast.core.settings import Settings


@click.command()
@app_option
@with_settings
def command(settings: Settings, app: str | None) -> None:
    """Do all the work that is due, and exit.

    It matches every recorded event and attempts every due delivery. Retries that fall due later wait for
    the next run. For cron jobs, scripts and tests.
    """
    with open_extension(app) as extension:
        event_loop.run(_drain(settings, extension))


async def _drain(settings: Settings, extension: Extension | None) -> None:
    await check_setup(settings)
    await drain(settings, extension)
