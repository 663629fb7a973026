"""Create, list, change and delete stores (tenants)."""

from collections.abc import Callable
from typing import Any

import click

from rowcast.api.cli.output import print_table, say
from rowcast.api.cli.runtime import with_runtime
from rowcast.api.operations.access import stores
from rowcast.api.operations.base.context import Runtime, local_operator
from rowcast.api.operations.base.inputs import parse
from rowcast.api.operations.operator.doctor.findings import format_duration
from rowcast.api.operations.operator.store_health import StoreHealthQuery, list_store_health


@click.group()
def command() -> None:
    """Create, list, change and delete stores.

    A store is a tenant: its events, subscriptions and tokens are kept apart from the others'. The store
    `default` always exists, and one that an event names is made on first use.
    """


def _store_options(function: Callable[..., Any]) -> Callable[..., Any]:
    name = click.option("--name", help="The name in its webhooks. Default: its id.")
    source = click.option("--source", metavar="URI", help="The CloudEvents source. Default: urn:rowcast:ID.")
    mode = click.option(
        "--mode", type=click.Choice(["live", "test"], case_sensitive=False), help="Default: live."
    )
    return click.argument("store_id", metavar="ID")(name(source(mode(function))))


def _given(options: dict[str, str | None]) -> dict[str, str | None]:
    # An empty --source restores the default.
    return {name: value or None for name, value in options.items() if value is not None}


def _show(found: list[stores.ShownStore]) -> None:
    rows = [[s.id, s.name, "being deleted" if s.deleting else s.mode, s.source] for s in found]
    print_table(["ID", "Name", "Mode", "Source"], rows)


@command.command("create")
@_store_options
@with_runtime
async def create(runtime: Runtime, store_id: str, **options: str | None) -> None:
    """Create a store ahead of its first event."""
    new = parse(stores.NewStore, {"id": store_id, **_given(options)})
    _show([await stores.create_store(await local_operator(runtime), new)])


@command.command("list")
@with_runtime
async def list_(runtime: Runtime) -> None:
    """List all stores."""
    _show((await stores.list_stores(await local_operator(runtime), stores.StoreQuery())).stores)


@command.command("health")
@click.argument("search", required=False)
@with_runtime
async def health(runtime: Runtime, search: str | None) -> None:
    """List the stores that are failing or behind, the worst first. SEARCH is part of an id or a name."""
    query = parse(StoreHealthQuery, {"search": search, "limit": 200})
    found = await list_store_health(await local_operator(runtime), query)
    rows = [
        [
            store.id,
            store.state,
            str(store.failing_subscribers),
            str(store.disabled_subscribers),
            "failing" if store.lookup_failing else "",
            format_duration(store.behind_seconds),
            str(store.dead_letters),
        ]
        for store in found.stores
        if store.state != "ok"
    ]
    if rows:
        print_table(["ID", "State", "Failing", "Disabled", "Lookup", "Behind by", "Dead letters"], rows)
    say(f"{found.counts.failing:,} failing, {found.counts.behind:,} behind, {found.counts.ok:,} healthy.")


@command.command("update")
@_store_options
@with_runtime
async def update(runtime: Runtime, store_id: str, **options: str | None) -> None:
    """Change a store's name, source or mode."""
    if not (given := _given(options)):
        raise click.UsageError("Pass at least one of --name, --source and --mode.")
    changes = parse(stores.StoreChanges, given)
    _show([await stores.update_store(await local_operator(runtime), store_id, changes)])


@command.command("delete")
@click.argument("store_id", metavar="ID")
@click.option("--yes", "-y", is_flag=True, help="Don't ask first.")
@with_runtime
async def delete(runtime: Runtime, store_id: str, yes: bool) -> None:
    """Delete a store and all that it holds.

    Its events, deliveries, subscriptions, flows, secrets and tokens go; your tables and rows stay. Delete its
    rows first, as a later event makes the store again. If this is interrupted, a worker goes on with it.
    """
    context = await local_operator(runtime)
    if not (await stores.get_store(context, store_id)).deleting and not yes:
        click.confirm(
            f"Delete the store {store_id!r}, with every event and subscription?", abort=True, err=True
        )
    await stores.delete_store(context, store_id)
    await stores.finish_deleting_store(context, store_id)
    say(f"Deleted the store {store_id}.")
