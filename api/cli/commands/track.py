"""Record every write to tables, or list the tracked ones."""

from collections.abc import Iterable
from typing import Any

import click

from rowcast.api.cli.database import with_settings
from rowcast.api.cli.options import Names
from rowcast.api.cli.output import print_table, remark
from rowcast.api.cli.tracking import table_owner_context
from rowcast.api.operations.operator import tracking
from rowcast.api.operations.operator.tracking import Tracking, TrackOptions
from rowcast.core.settings import Settings


@click.command()
@click.argument("tables", nargs=-1)
@click.option(
    "--schema", metavar="NAME", help="Track all tables of this schema. Tracked ones keep their options."
)
@click.option("--resource", metavar="NAME", help="The order of order.created. Default: the table's name.")
@click.option("--key", cls=Names, metavar="COLUMNS", help="What identifies a row. Default: the primary key.")
@click.option("--include", cls=Names, metavar="COLUMNS", help="Record no others, not even those added later.")
@click.option("--exclude", cls=Names, metavar="COLUMNS", help="Never stored or compared.")
@click.option(
    "--redact",
    cls=Names,
    metavar="COLUMNS",
    help="A change is an event, but the value is hidden. Default: those named like secrets. '' is none.",
)
@click.option("--show", cls=Names, metavar="COLUMNS", help="Record these, though named like hidden ones.")
@click.option("--ignore", cls=Names, metavar="COLUMNS", help="A change to these alone records nothing.")
@click.option("--store-column", metavar="COLUMN", help="Holds the id of the row's store (its tenant).")
@click.option("--store-via", metavar="COLUMN", help="A foreign key to the row whose store this row shares.")
@click.option("--number-column", metavar="COLUMN", help="Gives resource.number in the changes format.")
@click.option("--name-column", metavar="COLUMN", help="Gives resource.displayName in the changes format.")
@click.option("--strict", is_flag=True, help="Fail a write that can't be recorded, instead of warning.")
@with_settings
async def command(settings: Settings, tables: tuple[str, ...], schema: str | None, **options: Any) -> None:
    """Record an event for every write to TABLES. With none, list the tracked tables.

    Connect as the tables' owner. Tracking a table again replaces all of its options. COLUMNS are separated
    by commas.

    \b
    rowcast track shop.orders --resource order --exclude card_token --ignore updated_at
    rowcast track --schema shop
    """
    if schema and tables:
        raise click.UsageError("Pass tables or --schema, not both.")
    if not tables and any(value not in (None, False) for value in options.values()):
        raise click.UsageError("These options belong to a table: name one.")
    given = {name: value for name, value in options.items() if value is not None}
    async with table_owner_context(settings) as context:
        before = await tracking.list_trackings(context)
        if schema:
            names = await tracking.track_schema(context, schema)
        else:
            names = await tracking.track_tables(context, tables, TrackOptions(**given))
        after = await tracking.list_trackings(context)
    shown = [after[name] for name in (names if tables or schema else after)]
    if not shown:
        remark(
            f"Schema {schema} has no tables yet." if schema else "No table is tracked. Name one to track it."
        )
        return
    _show(shown)
    for table in shown:
        if earlier := before.get(table.table_name):
            _warn_of_exposure(earlier, table)


def _show(tables: Iterable[Tracking]) -> None:
    rows = []
    for table in tables:
        lists = {
            "include": table.include,
            "exclude": table.exclude,
            "redact": table.redact,
            "withheld": table.withheld,
            "show": table.show,
            "ignore": table.ignore,
        }
        notes = [f"{option} {','.join(columns)}" for option, columns in lists.items() if columns]
        notes += [f"store in {table.store_column}"] if table.store_column else []
        notes += [f"store via {table.store_via}"] if table.store_via else []
        notes += ["strict"] if table.strict else []
        notes += [] if table.enabled else ["NOT RECORDING: see `rowcast doctor`"]
        rows.append(
            [table.table_name, f"{table.resource}.*", ",".join(table.key) or "(none)", "; ".join(notes)]
        )
    print_table(["Table", "Events", "Key", "Options"], rows)


def _warn_of_exposure(earlier: Tracking, now: Tracking) -> None:
    if exposed := now.columns_exposed_since(earlier):
        remark(f"No longer excluded or redacted in {now.table_name}: {', '.join(exposed)}", "bold yellow")
