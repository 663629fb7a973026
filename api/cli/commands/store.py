"""Create, list and change stores (tenants)."""

from collections.abc import Callable
from typing import Any

import click

from rowcast.api.cli.output import print_table
from rowcast.api.cli.runtime import with_runtime
from rowcast.api.operations.access import stores
from rowcast.api.operations.base.context import Runtime, local_operator
from rowcast.api.operations.base.inputs import parse
from rowcast.core.events.event import Store


@click.group()
def command() -> None:
    """Create, list and change stores.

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


def _show(found: list[Store]) -> None:
    print_table(["ID", "Name", "Mode", "Source"], [[s.id, s.name, s.mode, s.source] for s in found])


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
    _show((await stores.list_stores(await local_operator(runtime))).stores)


@command.command("update")
@_store_options
@with_runtime
async def update(runtime: Runtime, store_id: str, **options: str | None) -> None:
    """Change a store's name, source or mode."""
    if not (given := _given(options)):
        raise click.UsageError("Pass at least one of --name, --source and --mode.")
    changes = parse(stores.StoreChanges, given)
    _show([await stores.update_store(await local_operator(runtime), store_id, changes)])
