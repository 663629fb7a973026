"""List Python functions and projections, or forget one."""

import click

from rowcast.adapters.postgres.database import Database
from rowcast.api.cli.database import with_database
from rowcast.api.cli.output import print_table, remark, say
from rowcast.api.operations.automation import handlers as registry
from rowcast.core.settings import Settings


@click.group()
def command() -> None:
    """List the functions and projections that workers have loaded with --app, or forget one."""


@command.command("list")
@with_database
async def list_(settings: Settings, database: Database) -> None:
    """Show how far each has come, and what holds it up."""
    async with database.connection() as connection:
        rows = [
            [each.name, "function", each.store_id or "(all)", each.pending_count, _describe_function(each)]
            for each in await registry.list_functions(connection)
        ]
        for each in await registry.list_projections(connection):
            waiting = await registry.count_events(connection, each.checkpoint)
            rows.append(
                [each.name, "projection", each.store_id or "(all)", waiting, _describe_projection(each)]
            )
    if rows:
        print_table(["Name", "Kind", "Store", "Waiting", "State"], rows)
    else:
        remark("There are none. `rowcast worker --app module:app` loads an application's.")


@command.command("forget")
@click.argument("name")
@with_database
async def forget(settings: Settings, database: Database, name: str) -> None:
    """Forget one that is no longer in the code.

    A function's waiting runs become dead letters. A projection loses its checkpoint, and keeps its tables.
    """
    async with database.connection() as connection:
        await registry.forget(connection, name)
    say(f"{name} is forgotten.")


def _describe_function(function: registry.FunctionState) -> str:
    return f"{function.delivered_count} done, {function.dead_letter_count} dead, as flow {function.id}"


def _describe_projection(projection: registry.ProjectionState) -> str:
    if projection.stopped_reason:
        return f"stopped. {projection.stopped_reason}"
    if projection.failure:
        return f"retrying. {projection.failure}"
    return "waiting to be reset" if projection.needs_reset else f"at event {projection.checkpoint}"
