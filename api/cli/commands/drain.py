"""Do all the work that is due, and exit."""

import click

from rowcast.adapters.pipeline.worker import drain
from rowcast.api.cli.database import with_settings
from rowcast.api.cli.starting import check_setup
from rowcast.core.settings import Settings


@click.command()
@with_settings
async def command(settings: Settings) -> None:
    """Do all the work that is due, and exit.

    It matches every recorded event and attempts every due delivery. Retries that fall due later wait for
    the next run. For cron jobs, scripts and tests.
    """
    await check_setup(settings)
    await drain(settings)
