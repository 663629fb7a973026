"""Make tables, aliases, exposures, subscriptions and flows match a TOML file."""

import os
from collections import Counter
from typing import BinaryIO

import click

from rowcast.api.cli.output import say
from rowcast.api.cli.runtime import with_runtime
from rowcast.api.operations.base.context import Runtime, local_operator
from rowcast.api.operations.operator.apply.applying import apply
from rowcast.api.operations.operator.apply.plan import PlannedChange
from rowcast.core.manifest import MAX_BYTES

MARKS = {"create": ("+", "green"), "update": ("~", "yellow"), "delete": ("-", "red")}


@click.command()
@click.argument("file", type=click.File("rb"))
@click.option("--dry-run", is_flag=True, help="Check the file and show the plan, but change nothing.")
@click.option("--prune", is_flag=True, help="Also delete what the file leaves out.")
@with_runtime
async def command(runtime: Runtime, file: BinaryIO, dry_run: bool, prune: bool) -> None:
    """Make tables, aliases, exposures, subscriptions and flows match a TOML file.

    All changes are made in one transaction, or none is. ${NAME} in a value is filled from the environment.

    \b
      [[tables]]
      name = "shop.orders"
      resource = "order"

    \b
      [[subscriptions]]
      name = "crm"
      topics = ["order.*"]
      target = { url = "${CRM_URL}" }
    """
    context = await local_operator(runtime)
    changes = await apply(context, file.read(MAX_BYTES + 1), os.environ, prune=prune, dry_run=dry_run)
    for change in changes:
        if change.action == "keep":
            say(f"  {change.what} is not in the file. --prune would delete it.", "dim")
            continue
        mark, style = MARKS[change.action]
        say(f"{mark} {change.what}", style)
        for detail in change.details:
            say(f"    {detail}")
    say(_summary(changes, dry_run))


def _summary(changes: list[PlannedChange], dry_run: bool) -> str:
    counts = Counter(change.action for change in changes)
    created, updated, deleted = counts["create"], counts["update"], counts["delete"]
    if not (created or updated or deleted):
        return "Nothing to change."
    if dry_run:
        return f"Would create {created}, update {updated} and delete {deleted}. Nothing was changed."
    return f"Created {created}, updated {updated} and deleted {deleted}."
