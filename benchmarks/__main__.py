"""Runs the benchmarks. Leave the machine to them: the contenders share its cores with Postgres and nginx."""

import contextlib
import json
import signal
from pathlib import Path

import click
import psycopg

from benchmarks import draining, live, matching, report, scale, writing
from benchmarks.plan import FULL, QUICK
from benchmarks.results import Results
from benchmarks.rig import open_rig
from rowcast.core.errors import RowcastError

SCENARIOS = {
    scenario.__name__: scenario
    for scenario in (
        draining.drain,
        writing.writes,
        matching.matching,
        draining.shapes,
        matching.tenants,
        writing.bulk,
        live.latency,
        live.sustained,
        live.idle,
        scale.scale,
        draining.waiting,
    )
}

HEADLINE = ("drain", "writes", "matching")


@click.command(help=__doc__)
@click.option("--quick", is_flag=True, help="Just the six headline ratios, in under five minutes.")
@click.option(
    "--json", "json_file", type=click.Path(dir_okay=False, path_type=Path), help="Write the raw figures."
)
@click.option(
    "--charts", type=click.Path(file_okay=False, path_type=Path), default="build/charts", show_default=True
)
@click.option("--only", multiple=True, type=click.Choice(list(SCENARIOS)), help="Run just these. Repeatable.")
@click.option("--database-url", help="A scratch database of your own, instead of a private Postgres.")
def main(
    quick: bool, json_file: Path | None, charts: Path, only: tuple[str, ...], database_url: str | None
) -> None:
    # Unwinding is what stops the servers and workers.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    plan, results = QUICK if quick else FULL, Results()
    try:
        with open_rig(database_url) as rig:
            machine = report.describe_machine(rig)
            # After Ctrl-C, what has been measured so far is still reported.
            with contextlib.suppress(KeyboardInterrupt):
                for name in only or (HEADLINE if quick else SCENARIOS):
                    click.echo(name, err=True)
                    SCENARIOS[name](rig, plan, results)
    except (RowcastError, psycopg.OperationalError) as error:
        raise click.ClickException(str(error)) from None

    report.print_tables(results, machine)
    if json_file:
        json_file.parent.mkdir(parents=True, exist_ok=True)
        json_file.write_text(json.dumps(report.as_document(results, plan, machine), indent=2) + "\n")
    report.draw_charts(results, charts)
    click.echo(f"Charts are in {charts}.")
    if any(figure.lost for figure in results.figures.values()):
        raise click.ClickException("Some deliveries never reached the receiver: see the column Lost.")


main()
