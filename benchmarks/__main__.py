"""Runs the benchmarks. Leave the machine to them: the contenders share its cores with Postgres and nginx."""

import contextlib
import json
import signal
import time
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import click
import psycopg

from benchmarks import (
    batches,
    brokers,
    draining,
    history,
    live,
    neighbours,
    parents,
    public_events,
    report,
    scale,
    tenancy,
    writing,
)
from benchmarks.plan import Plan
from benchmarks.results import Results
from benchmarks.rig import Rig, open_rig
from rowcast.core.errors import RowcastError

HEADLINE = (draining.drain, writing.writes, tenancy.matching, tenancy.tenants, live.sustained, live.latency)
EXTRAS = (
    neighbours.neighbours,
    tenancy.tenant_shapes,
    live.idle,
    draining.shapes,
    writing.triggers,
    writing.bulk,
    parents.store_via,
    draining.waiting,
    draining.encryption,
    batches.batches,
    batches.hot_row,
    brokers.brokers,
    public_events.public_events,
    public_events.unused_exposure,
    history.context,
    history.search,
    history.search_indexes,
    history.upgrade,
    scale.scale,
)
SCENARIOS = {scenario.__name__: scenario for scenario in (*HEADLINE, *EXTRAS)}
SIZES = [name for name, value in asdict(Plan()).items() if type(value) is int]


def _scenarios_or_cases(_context: object, _option: object, names: tuple[str, ...]) -> tuple[str, ...]:
    for name in names:
        if name.partition(".")[0] not in SCENARIOS:
            raise click.BadParameter(f"{name} is none of {', '.join(SCENARIOS)}.")
    return names


def _sizes(_context: object, _option: object, settings: tuple[str, ...]) -> dict[str, int]:
    sizes = {}
    for setting in settings:
        name, _, value = setting.partition("=")
        if name not in SIZES or not value.isdecimal():
            raise click.BadParameter(f"{setting} is not NAME=NUMBER with one of {', '.join(SIZES)}.")
        sizes[name] = int(value)
    return sizes


@click.command(help=__doc__)
@click.option("--quick", is_flag=True, help="Just the scenarios behind the headline ratios.")
@click.option("--extras", is_flag=True, help="Just the scenarios that --quick leaves out.")
@click.option(
    "--only",
    multiple=True,
    metavar="SCENARIO[.CASE]",
    callback=_scenarios_or_cases,
    help=f"Just this, such as tenants or drain.native. Repeatable. One of {', '.join(SCENARIOS)}.",
)
@click.option("--no-peers", is_flag=True, help="Measure Rowcast alone.")
@click.option("--rounds", type=click.IntRange(1), help="How often to measure each case.")
@click.option(
    "--set",
    "sizes",
    multiple=True,
    metavar="NAME=NUMBER",
    callback=_sizes,
    help=f"Change a size. Repeatable. One of {', '.join(SIZES)}.",
)
@click.option(
    "--wrap",
    default="",
    metavar="COMMAND",
    help="Start each Rowcast worker under this, such as a profiler. {n} stands for the worker's number.",
)
@click.option("--statements", is_flag=True, help="Print each measurement's costliest SQL statements.")
@click.option(
    "--json", "json_file", type=click.Path(dir_okay=False, path_type=Path), help="Write the raw figures."
)
@click.option(
    "--charts", type=click.Path(file_okay=False, path_type=Path), default="build/charts", show_default=True
)
@click.option("--database-url", help="A scratch database of your own, instead of a private Postgres.")
def main(only: tuple[str, ...], json_file: Path | None, charts: Path, **options: Any) -> None:
    # Unwinding is what stops the servers and workers.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    plan = Plan(cases=only, peers=not options["no_peers"], **options["sizes"])
    if rounds := options["rounds"]:
        plan = replace(plan, rounds=rounds, side_rounds=rounds, fine_rounds=rounds)
    groups = HEADLINE * options["quick"] + EXTRAS * options["extras"]
    names = [scenario.__name__ for scenario in groups] + [name.partition(".")[0] for name in only]
    results, failures = Results(), []
    try:
        with open_rig(options["database_url"], options["wrap"], options["statements"]) as rig:
            machine = report.describe_machine(rig)
            # After Ctrl-C, what has been measured so far is still reported.
            with contextlib.suppress(KeyboardInterrupt):
                for name in dict.fromkeys(names or SCENARIOS):
                    failures += _run_scenario(name, rig, plan, results)
    except (RowcastError, psycopg.OperationalError) as error:
        raise click.ClickException(str(error)) from None

    click.echo(report.as_markdown(results, machine))
    if json_file:
        json_file.parent.mkdir(parents=True, exist_ok=True)
        json_file.write_text(json.dumps(report.as_document(results, plan, machine), indent=2) + "\n")
    report.draw_charts(results, charts)
    click.echo(f"\nCharts are in {charts}.", err=True)
    failures += [f"{name} lost {figure.lost:,}." for name, figure in results.figures.items() if figure.lost]
    if failures:
        raise click.ClickException("\n".join(failures))


def _run_scenario(name: str, rig: Rig, plan: Plan, results: Results) -> list[str]:
    """Gives what went wrong, so that one failure doesn't cost the other scenarios' figures."""
    click.echo(name, err=True)
    started_at = time.monotonic()
    try:
        SCENARIOS[name](rig, plan, results)
    except (RowcastError, psycopg.Error) as error:
        click.echo(f"  failed: {error}", err=True)
        return [f"{name} failed: {error}"]
    click.echo(f"  took {time.monotonic() - started_at:.0f} s", err=True)
    if not any(figure.startswith(f"{name}.") for figure in results.figures):
        return [f"{name} has no such case. Its table's rows name the cases."]
    return []


if __name__ == "__main__":
    main()
