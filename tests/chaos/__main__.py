"""The command behind `make chaos`."""

import asyncio
import shutil
import signal
import tempfile
from pathlib import Path

import click

from tests.chaos.trial import Plan, Trial


def plan_option(name, least, description):
    default = getattr(Plan, name.replace("-", "_"))
    return click.option(f"--{name}", type=click.IntRange(least), default=default, help=description)


@click.command(context_settings={"show_default": True})
@plan_option("seed", 0, "Decides the writes, the receivers' failures and the order of disruptions.")
@plan_option("writes", 1, "Row changes to commit.")
@plan_option("seconds", 1, "How long to spread the writes over.")
@plan_option("kills", 0, "Workers ended with SIGKILL.")
@plan_option("freezes", 0, "Workers stopped for longer than a lease.")
@plan_option("crashes", 0, "Crashes of Postgres.")
@plan_option("time-limit", 1, "Seconds after which the run fails.")
def main(**options):
    """Kill workers and crash a private Postgres under load, and check what the receivers got."""
    plan = Plan(**options)
    folder = Path(tempfile.mkdtemp(prefix="rowcast-chaos-"))
    click.echo(f"{plan}\nLogs and data are in {folder}, which is kept if the run fails.")
    # Ending as Ctrl-C does leaves no worker or server behind.
    signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
    try:
        outcome = asyncio.run(Trial(plan, folder, click.echo).run())
    except TimeoutError:
        raise click.ClickException(f"The run was not over after {plan.time_limit} s.") from None

    click.echo()
    for name, figure in outcome.figures.items():
        click.echo(f"{figure:>9,} {name}")
    click.echo(f"\n{'subscription':<20}{'owed':>9}{'requests':>10}{'repeats':>9}{'faults':>8}")
    for name, verdict in outcome.verdicts.items():
        faults = sum(map(len, verdict.faults.values()))
        click.echo(f"{name:<20}{verdict.owed:>9,}{verdict.requests:>10,}{verdict.repeats:>9,}{faults:>8,}")
    if outcome.faults:
        raise click.ClickException("\n".join(["The run failed.", *outcome.faults]))
    click.echo("\nNothing was lost, invented or out of order, and every repeat kept its ids.")
    shutil.rmtree(folder)


if __name__ == "__main__":
    main()
