"""Stop recording writes to tables."""

import click

from rowcast.api.cli.database import with_settings
from rowcast.api.cli.output import say
from rowcast.api.cli.tracking import table_owner_context
from rowcast.api.operations.operator.tracking import find_table_to_untrack, untrack_table
from rowcast.core.settings import Settings


@click.command()
@click.argument("tables", nargs=-1, required=True)
@with_settings
async def command(settings: Settings, tables: tuple[str, ...]) -> None:
    """Stop recording writes to TABLES. Their past events stay.

    It also forgets a tracked table that has been dropped.
    """
    async with table_owner_context(settings) as context:
        # Every name is resolved first, so that a mistyped one changes nothing.
        for name in [await find_table_to_untrack(context, table) for table in tables]:
            was_tracked = await untrack_table(context, name)
            say(f"{name} is no longer tracked." if was_tracked else f"{name} was not tracked.")
