"""Reverse one transaction's writes to tracked tables."""

import signal

import click
from rich.text import Text

from rowcast.api.cli.event_lines import diff_lines
from rowcast.api.cli.output import console, plain, say
from rowcast.api.cli.runtime import with_runtime
from rowcast.api.operations.base.context import Runtime, local_operator
from rowcast.api.operations.operator.undo import undo
from rowcast.core.undoing.plans import Plan

ACTION_STYLES = {"insert": "green", "update": "yellow", "delete": "red"}


@click.command()
@click.option("--transaction", required=True, metavar="ID", help="As `rowcast tail` and events show it.")
@click.option("--dry-run", is_flag=True, help="Show the plan, and change nothing.")
@click.option("--yes", "-y", is_flag=True, help="Don't ask first.")
@with_runtime
async def command(runtime: Runtime, transaction: str, dry_run: bool, yes: bool) -> None:
    """Reverse one transaction's writes to tracked tables.

    It shows its plan, and then restores the recorded columns in one new transaction. If it can't do that
    exactly, as when a row has changed since, it changes nothing, names each row and reason, and exits 1.
    """
    context = await local_operator(runtime)
    plan = await undo(context, transaction, dry_run=dry_run or not yes)
    if not plan.changes:
        say(f"Transaction {transaction} left its rows as it found them, so there is nothing to undo.")
        return
    _show(plan)
    if dry_run:
        say("This was a dry run. Nothing was changed.")
        return
    if not yes:
        # No row is locked while the question waits, so all of them are checked again afterwards.
        _confirm(f"Undo transaction {transaction}?")
        plan = await undo(context, transaction, dry_run=False)
    say(f"Undid transaction {transaction}, in transaction {plan.transaction_id}.")


def _confirm(question: str) -> None:
    # The event loop's own handler would only take effect once the question had been answered.
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        click.confirm(question, abort=True, err=True)
    finally:
        signal.signal(signal.SIGINT, handler)


def _show(plan: Plan) -> None:
    for change in plan.changes:
        lines = [
            Text.assemble(
                plain(change.action, f"bold {ACTION_STYLES[change.action]}"), "  ", plain(change.row)
            )
        ]
        changed = list(change.restored) if change.action == "update" else []
        lines += diff_lines(change.restored or change.present, changed, change.present)
        console.print(Text("\n").join(lines))
    for caveat in plan.caveats:
        say(caveat, "yellow")
