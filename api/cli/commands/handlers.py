"""List Python functions and projections, or forget one."""

import click

from rowcast.api.cli.output import print_table, remark, say
from rowcast.api.cli.runtime import with_runtime
from rowcast.api.operations.automation.handlers import (
    FunctionState,
    ProjectionState,
    forget_handler,
    list_handlers,
)
from rowcast.api.operations.base.context import Runtime, local_operator


@click.group()
def command() -> None:
    """List the functions and projections that workers have loaded with --app, or forget one."""


@command.command("list")
@with_runtime
async def list_(runtime: Runtime) -> None:
    """Show how far each has come, and what holds it up."""
    handlers = await list_handlers(await local_operator(runtime))
    rows = [
        [each.name, "function", each.store_id or "(all)", each.pending_count, _describe_function(each)]
        for each in handlers.functions
    ]
    rows += [
        [each.name, "projection", each.store_id or "(all)", waiting, _describe_projection(each)]
        for each, waiting in handlers.projections
    ]
    if rows:
        print_table(["Name", "Kind", "Store", "Waiting", "State"], rows)
    else:
        remark("There are none. `rowcast worker --app module:app` loads an application's.")


@command.command("forget")
@click.argument("name")
@with_runtime
async def forget(runtime: Runtime, name: str) -> None:
    """Forget one that is no longer in the code.

    A function's waiting runs become dead letters. A projection loses its checkpoint, and keeps its tables.
    """
    await forget_handler(await local_operator(runtime), name)
    say(f"{name} is forgotten.")


def _describe_function(function: FunctionState) -> str:
    return f"{function.delivered_count} done, {function.dead_letter_count} dead, as flow {function.id}"


def _describe_projection(projection: ProjectionState) -> str:
    if projection.stopped_reason:
        return f"stopped. {projection.stopped_reason}"
    if projection.failure:
        return f"retrying. {projection.failure}"
    return "waiting to be reset" if projection.needs_reset else f"at event {projection.checkpoint}"
