"""The command behind `make chaos`."""

import gc
import shutil
import signal
import tempfile
from pathlib import Path

import click
import uvloop

from tests.chaos.plan import Plan
from tests.chaos.trial import Trial


def plan_option(name, least, description):
    default = getattr(Plan, name.replace("-", "_"))
    return click.option(f"--{name}", type=click.IntRange(least), default=default, help=description)


def print_verdicts(verdicts):
    """One line for each kind of subscription, over all stores."""
    counts = ("owed", "skipped", "merged", "requests", "repeats", "shared")
    headings = (*counts, "in flight", "wrong")
    click.echo(f"\n{'subscriptions':<28}" + "".join(f"{heading:>10}" for heading in headings))
    for name in dict.fromkeys(subscription.name for subscription in verdicts):
        alike = [verdict for subscription, verdict in verdicts.items() if subscription.name == name]
        figures = [sum(getattr(verdict, count) for verdict in alike) for count in counts]
        figures.append(max(verdict.most_in_flight for verdict in alike))
        figures.append(sum(len(changes) for verdict in alike for changes in verdict.faults.values()))
        click.echo(f"{name:<28}" + "".join(f"{figure:>10,}" for figure in figures))


@click.command(context_settings={"show_default": True})
@plan_option("seed", 0, "Decides the writes, the receivers' failures and the order of disruptions.")
@plan_option("writes", 1, "Row changes to commit.")
@plan_option("seconds", 1, "How long to spread the writes over.")
@plan_option("stores", 2, "One of them is busy, and the others are small.")
@plan_option("bursts", 0, "Large statements in the busy store, which share three tenths of the writes.")
@plan_option("pauses", 0, "Pauses and resumes for each subscription that gets paused.")
@plan_option("kills", 0, "Workers ended with SIGKILL.")
@plan_option("freezes", 0, "Workers stopped for longer than a lease.")
@plan_option("crashes", 0, "Crashes of Postgres.")
@plan_option("broker-crashes", 0, "Crashes of Redis.")
@plan_option("time-limit", 1, "Seconds after which the run fails.")
def main(**options):
    """Kill workers and crash a private Postgres under load, and check what the receivers got."""
    plan = Plan(**options)
    folder = Path(tempfile.mkdtemp(prefix="rowcast-chaos-"))
    click.echo(f"{plan}\nLogs and data are in {folder}, which is kept if the run fails.")
    # Ending as Ctrl-C does leaves no worker or server behind.
    signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
    # The notes grow to millions of objects, and searching them for cycles would hold the receivers up.
    gc.set_threshold(50_000, 10, 1000)
    try:
        outcome = uvloop.run(Trial(plan, folder, click.echo).run())
    except TimeoutError:
        raise click.ClickException(f"The run was not over after {plan.time_limit} s.") from None

    click.echo()
    for name, figure in outcome.figures.items():
        click.echo(f"{figure:>9,} {name}")
    print_verdicts(outcome.verdicts)
    if outcome.faults:
        raise click.ClickException("\n".join(["The run failed.", *outcome.faults]))
    click.echo("\nNothing was lost, invented or out of order, and every repeat kept its ids.")
    shutil.rmtree(folder)


if __name__ == "__main__":
    main()
