"""Remove one resource from everything that Rowcast keeps."""

import click

from rowcast.api.cli.output import remark, say
from rowcast.api.cli.runtime import with_runtime
from rowcast.api.operations.base.context import Runtime, local_operator
from rowcast.api.operations.operator.erase import erase
from rowcast.core.events.event import DEFAULT_STORE


@click.command()
@click.argument("resource")
@click.argument("resource_id", metavar="ID")
@click.option("--store", default=DEFAULT_STORE, show_default=True, help="The store that it belongs to.")
@with_runtime
async def command(runtime: Runtime, resource: str, resource_id: str, store: str) -> None:
    """Remove one resource from everything that Rowcast keeps.

    Its events and deliveries go, pending ones too, and RESOURCE.erased is recorded. ID is the resourceId as
    events show it, and a composite key may have any spacing. Delete or anonymise the row itself first, as
    that write is an event too.
    """
    erasure = await erase(await local_operator(runtime), resource, resource_id, store)
    counts = ", ".join(f"{what}: {count:,}" for what, count in erasure.removed.items() if count)
    if counts:
        say(f"Erased {resource} {resource_id} from store {store} ({counts}).")
    else:
        say(f"Store {store} held nothing about {resource} {resource_id}.")
    say(f"Recorded {resource}.erased.")
    if erasure.other_stores:
        stores = ", ".join(erasure.other_stores)
        remark(f"That id also has events in: {stores}. Pass --store to erase it there.", "yellow")
    if erasure.untold_projections:
        names = ", ".join(erasure.untold_projections)
        remark(
            f"These projections may keep a copy: {names}. Give each an erase hook, or rebuild it.", "yellow"
        )
