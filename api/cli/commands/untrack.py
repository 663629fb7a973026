"""Stop recording writes to tables."""

import click

from rowcast.adapters.postgres.database import Connection, fetch_value
from rowcast.adapters.postgres.table_names import find_table
from rowcast.api.cli.database import with_settings
from rowcast.api.cli.output import say
from rowcast.api.cli.tracking import QUERIES, owner_connection, tracked_tables
from rowcast.core.errors import NotFound
from rowcast.core.settings import Settings


@click.command()
@click.argument("tables", nargs=-1, required=True)
@with_settings
async def command(settings: Settings, tables: tuple[str, ...]) -> None:
    """Stop recording writes to TABLES. Their past events stay.

    It also forgets a tracked table that has been dropped.
    """
    async with owner_connection(settings) as connection:
        for name in [await _find(connection, table) for table in tables]:
            was_tracked = await fetch_value(connection, QUERIES["untrack"], {"table": name})
            say(f"{name} is no longer tracked." if was_tracked else f"{name} was not tracked.")


async def _find(connection: Connection, typed: str) -> str:
    try:
        return await find_table(connection, typed)
    except NotFound:
        for name, table in (await tracked_tables(connection)).items():
            spellings = (name.replace('"', ""), name.replace('"', "").partition(".")[2])
            if not table.enabled and typed.replace('"', "") in spellings:
                return name
        raise
